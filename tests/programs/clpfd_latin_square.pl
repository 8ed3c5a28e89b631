% Reduced Latin squares of order 4.
:- use_module(library(clpfd)).

main :-
    Rows = [[1,2,3,4], [2,_,_,_], [3,_,_,_], [4,_,_,_]], append(Rows, Vars), Vars ins 1..4,
    transpose(Rows, Columns), maplist(all_different, Rows), maplist(all_different, Columns),
    forall(label(Vars), writeln(Rows)).

:- initialization(main).
