% Primes, factors, the totient and Goldbach's conjecture.
is_prime(2).
is_prime(P) :- integer(P), P > 2, P mod 2 =\= 0, \+ has_factor(P, 3).

has_factor(N, L) :- N mod L =:= 0, L < N.
has_factor(N, L) :- L * L < N, L2 is L + 2, has_factor(N, L2).

factors(N, Fs) :- factors(N, 2, Fs).
factors(1, _, []) :- !.
factors(N, F, [F|Fs]) :- 0 is N rem F, !, M is N // F, factors(M, F, Fs).
factors(N, F, Fs) :- succ(F, G), factors(N, G, Fs).

phi(M, Phi) :- aggregate_all(count, (between(1, M, K), gcd(K, M) =:= 1), Phi).

goldbach(N, A + B) :- between(2, N, A), is_prime(A), plus(A, B, N), is_prime(B), !.

main :-
    numlist(1, 50, Ns), include(is_prime, Ns, Ps), writeln(Ps),
    factors(315000, Fs), writeln(Fs),
    phi(10090, Phi), writeln(Phi),
    forall((between(5, 10, H), N is 2 * H), (goldbach(N, S), writeln(N = S))).
:- initialization(main).
