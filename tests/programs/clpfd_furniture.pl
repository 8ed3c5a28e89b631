% Moving furniture with four people.
:- use_module(library(clpfd)).

main :-
    Tasks = [task(A,3,E1,3,piano), task(B,1,E2,1,chair), task(C,2,E3,3,bed), task(D,2,E4,2,table)],
    Starts = [A,B,C,D], Starts ins 0..6, cumulative(Tasks, [limit(4)]),
    End #= max(max(E1, E2), max(E3, E4)),
    once(labeling([min(End)], Starts)), writeln(End-Starts).

:- initialization(main).
