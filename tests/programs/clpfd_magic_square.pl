% All magic squares of order 3.
:- use_module(library(clpfd)).

main :-
    Rows = [[A,_,C], [_,E,_], [G,_,I]], append(Rows, Vars), Vars ins 1..9, all_different(Vars),
    transpose(Rows, Columns), append([Rows, Columns, [[A,E,I], [C,E,G]]], Lines),
    maplist([Line]>>sum(Line, #=, 15), Lines),
    forall(labeling([ff], Vars), writeln(Rows)).

:- initialization(main).
