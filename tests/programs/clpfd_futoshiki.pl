% A Latin square with inequalities.
:- use_module(library(clpfd)).

main :-
    Rows = [[A,B,_,_], [_,C,D,_], [E,_,_,F], [G,_,H,I]], append(Rows, Vars), Vars ins 1..4,
    transpose(Rows, Columns), maplist(all_distinct, Rows), maplist(all_distinct, Columns),
    A #> B, B #> C, C #< D, E #< G, F #> I, H #> I, G #< A,
    forall(labeling([ff], Vars), writeln(Rows)).

:- initialization(main).
