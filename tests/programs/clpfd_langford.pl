% Langford pairings of order 4.
:- use_module(library(clpfd)).

apart(First, Second, K, Next) :- Second #= First + K + 1, Next is K + 1.

main :-
    length(Firsts, 4), foldl(apart, Firsts, Seconds, 1, _), append(Firsts, Seconds, Places),
    Places ins 1..8, all_distinct(Places), forall(labeling([ff], Places), writeln(Firsts)).

:- initialization(main).
