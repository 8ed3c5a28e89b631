% Memoising with assert, into big integers.
:- dynamic known/2.

fib(0, 0) :- !.
fib(1, 1) :- !.
fib(N, F) :- known(N, F), !.
fib(N, F) :-
    A is N - 1, B is N - 2,
    fib(A, FA), fib(B, FB),
    F is FA + FB,
    asserta(known(N, F)).

main :-
    fib(5, _), listing(known/2),
    fib(300, F), format("~d~n~D~n", [F, F]),
    fib(299, G), Phi is F / G, format("~15f~n", [Phi]),
    predicate_property(known(_, _), number_of_clauses(N)), writeln(N),
    retractall(known(_, _)),
    listing(known/2).
:- initialization(main).
