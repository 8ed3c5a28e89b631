% The shortest round trip through five towns.
:- use_module(library(clpfd)).

main :-
    Distances = [[0,3,9,5,7], [3,0,4,8,6], [9,4,0,2,8], [5,8,2,0,3], [7,6,8,3,0]],
    length(Next, 5), circuit(Next), maplist(element, Next, Distances, Legs), sum(Legs, #=, Length),
    once(labeling([min(Length)], Next)), writeln(Length-Next).

:- initialization(main).
