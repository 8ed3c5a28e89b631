% Three jobs on two machines.
:- use_module(library(clpfd)).

main :-
    Starts = [A1,A2,B1,B2,C1,C2], [End|Starts] ins 0..14,
    A1 + 3 #=< A2, B1 + 2 #=< B2, C1 + 1 #=< C2, End #= max(A2 + 2, max(B2 + 4, C2 + 3)),
    serialized([A1,B2,C1], [3,4,1]), serialized([A2,B1,C2], [2,2,3]),
    once(labeling([min(End)], Starts)), writeln(End-Starts).

:- initialization(main).
