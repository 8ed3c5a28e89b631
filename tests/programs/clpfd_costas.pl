% Costas arrays of order 5 that start with 1.
:- use_module(library(clpfd)).

vectors(Xs, Gap) :- length(Skipped, Gap), append(Skipped, Later, Xs), differences(Xs, Later, Ds), all_different(Ds).
differences(_, [], []) :- !.
differences([X|Xs], [Y|Ys], [D|Ds]) :- D #= Y - X, differences(Xs, Ys, Ds).

main :-
    Xs = [1,_,_,_,_], Xs ins 1..5, all_different(Xs), maplist(vectors(Xs), [1,2,3]),
    forall(labeling([ff], Xs), writeln(Xs)).

:- initialization(main).
