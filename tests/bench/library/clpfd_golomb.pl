% The shortest Golomb ruler with 7 marks, and the proof that it is.
% Exercises sums, all_different/1 and optimisation.

:- use_module(library(clpfd)).

top :-
    Marks = [0, _, _, _, _, _, Last],
    Marks ins 0..49,
    distances(Marks, Distances, []),
    all_different(Distances),
    labeling([min(Last)], Marks),
    !,
    Last =:= 25.

distances([], Distances, Distances).
distances([Mark|Marks], Distances, Tail) :-
    distances_from(Marks, Mark, Distances, Rest),
    distances(Marks, Rest, Tail).

distances_from([], _, Distances, Distances).
distances_from([Other|Marks], Mark, [Distance|Distances], Tail) :-
    Distance #> 0,
    Other #= Mark + Distance,
    distances_from(Marks, Mark, Distances, Tail).
