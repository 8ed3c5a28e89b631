% The shortest Golomb ruler with five marks.
:- use_module(library(clpfd)).

differences([], []).
differences([M|Ms], Ds) :- maplist(distance(M), Ms, Own), differences(Ms, Rest), append(Own, Rest, Ds).
distance(A, B, D) :- D #= B - A.

main :-
    Marks = [0,_,_,_,Last], Marks ins 0..16, chain(Marks, #<), differences(Marks, Ds), all_different(Ds),
    once(labeling([min(Last)], Marks)), writeln(Marks).

:- initialization(main).
