% Left-recursive transitive closure of a ring of 1000 nodes with chords: a million answers.
% Exercises one large table: its growth, and the rejection of as many duplicates.

:- use_module(library(aggregate)).

:- table path/2.

top :-
    aggregate_all(count, path(_, _), Pairs),
    abolish_all_tables,
    Pairs =:= 1000000.

path(X, Y) :-
    path(X, Z),
    edge(Z, Y).
path(X, Y) :-
    between(0, 999, X),
    edge(X, Y).

edge(X, Y) :- Y is (X + 1) mod 1000.
edge(X, Y) :- Y is (X * 7 + 3) mod 1000.
