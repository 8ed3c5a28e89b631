% All-interval series of length 6.
:- use_module(library(clpfd)).

intervals([_], []).
intervals([A,B|Xs], [D|Ds]) :- D #= abs(A - B), intervals([B|Xs], Ds).

main :-
    length(Xs, 6), Xs ins 0..5, all_different(Xs), intervals(Xs, Ds), Ds ins 1..5, all_different(Ds),
    Xs = [First|_], last(Xs, Last), First #< Last, forall(labeling([ff], Xs), writeln(Xs)).

:- initialization(main).
