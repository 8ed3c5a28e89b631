% Arithmetic on successor numerals, run in every direction.
nat(0).
nat(s(N)) :- nat(N).

plus(0, Y, Y).
plus(s(X), Y, s(Z)) :- plus(X, Y, Z).

times(0, _, 0).
times(s(X), Y, Z) :- times(X, Y, W), plus(W, Y, Z).

factorial(0, s(0)).
factorial(s(N), F) :- factorial(N, G), times(s(N), G, F).

number_of(0, 0).
number_of(s(P), N) :- number_of(P, M), N is M + 1.

main :-
    forall(plus(X, Y, s(s(s(0)))), writeln(X + Y)),
    factorial(s(s(s(s(s(0))))), F), number_of(F, N), writeln(N),
    findall(P, limit(3, nat(P)), Ps), writeln(Ps),
    write_term(F, [max_depth(5)]), nl.
:- initialization(main).
