% Compound terms as arrays, changed in place.
sieve(N, Primes) :-
    functor(A, sieve, N), Root is truncate(sqrt(N)),
    forall((between(2, Root, I), arg(I, A, V), var(V), Last is N // I, between(I, Last, K)),
           (J is I * K, nb_setarg(J, A, composite))),
    findall(I, (arg(I, A, V), I > 1, var(V)), Primes).

count(Goal, N) :-
    State = count(0),
    ( Goal, arg(1, State, C), D is C + 1, nb_setarg(1, State, D), fail ; arg(1, State, N) ).

swap(A, I-J) :- arg(I, A, X), arg(J, A, Y), setarg(I, A, Y), setarg(J, A, X).

main :-
    sieve(60, Ps), writeln(Ps),
    count(member(_, Ps), N), writeln(N),
    A =.. [v, a, b, c, d],
    ( maplist(swap(A), [1-4, 2-3]), writeln(A), fail ; writeln(A) ),
    b_setval(depth, 1), ( b_setval(depth, 2), fail ; b_getval(depth, D), writeln(D) ).
:- initialization(main).
