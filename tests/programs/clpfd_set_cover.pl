% The fewest fire stations that reach every town.
:- use_module(library(clpfd)).

reached(Stations, Near) :- maplist(station(Stations), Near, Built), sum(Built, #>=, 1).
station(Stations, Town, Built) :- nth1(Town, Stations, Built).

main :-
    length(Stations, 6), Stations ins 0..1,
    maplist(reached(Stations), [[1,2], [1,2,6], [3,4], [3,4,5], [4,5,6], [2,5,6]]),
    sum(Stations, #=, Count), once(labeling([min(Count)], Stations)), writeln(Count-Stations).

:- initialization(main).
