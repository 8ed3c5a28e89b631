% Sequences in which item I counts the occurrences of I.
:- use_module(library(clpfd)).

magic(N, Xs) :-
    length(Xs, N), Last is N - 1, numlist(0, Last, Keys), pairs_keys_values(Pairs, Keys, Xs),
    global_cardinality(Xs, Pairs), scalar_product(Keys, Xs, #=, N), label(Xs).

main :- forall(between(3, 8, N), (findall(Xs, magic(N, Xs), All), writeln(N-All))).

:- initialization(main).
