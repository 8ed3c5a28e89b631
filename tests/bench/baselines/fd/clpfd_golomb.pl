% library/clpfd_golomb.pl for GNU Prolog's own solver.

top :-
    Marks = [0, _, _, _, _, _, Last],
    fd_domain(Marks, 0, 49),
    distances(Marks, Distances, []),
    fd_all_different(Distances),
    fd_minimize(fd_labeling(Marks), Last),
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
