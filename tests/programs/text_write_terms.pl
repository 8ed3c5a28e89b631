% One term, in each way of writing it.
sample('hello world').
sample([a, 'B', "c", 0'd, 1.0e10|e]).
sample(1 - (2 - 3) - 4 * (5 + 6)).
sample(- (1) + -(-(a)) - -1).
sample((a :- b, c ; d -> e)).
sample(f((a, b), (:-), [(x :- y)], - (-))).
sample({a, b}).
sample(\+ (a, b)).
sample(a = \+).
sample(2 ** -1 + 2 ^ 3 ^ 4).
sample(x is 1 rem 2 mod 3).
sample('\t\n\\').
sample(a:b:c/2).

main :-
    forall(sample(T),
           ( write(T), write('  '), writeq(T), write('  '), write_canonical(T), nl )),
    numlist(1, 20, L), write_term(L, [max_depth(6)]), nl,
    write_term(f(X, Y, X), [variable_names(['X'=X, 'Y'=Y]), quoted(true)]), nl.
:- initialization(main).
