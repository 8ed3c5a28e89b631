% A small kakuro.
:- use_module(library(clpfd)).

run(Total-Cells) :- Cells ins 1..9, all_distinct(Cells), sum(Cells, #=, Total).

main :-
    maplist(run, [16-[A,B], 17-[C,D,E], 6-[F,G], 17-[A,C], 15-[B,D,F], 7-[E,G]]),
    Cells = [A,B,C,D,E,F,G], forall(labeling([ff], Cells), writeln(Cells)).

:- initialization(main).
