% Journeys of three trains through a timetable.
:- use_module(library(clpfd)).

main :-
    Timetable = [[1,2,0,1], [2,3,4,5], [2,3,0,1], [3,4,5,6], [3,4,2,3], [3,4,8,9]],
    Legs = [[1,B,_,T1], [B,C,T2,T3], [C,4,T4,_]], T2 #> T1, T4 #> T3,
    tuples_in(Legs, Timetable), writeln(Legs).

:- initialization(main).
