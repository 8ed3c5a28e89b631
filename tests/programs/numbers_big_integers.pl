% Digits of pi, RSA and other large numbers.
arccot(X, Unity, Sum) :- P is Unity // X, arccot(X, P, 1, 1, 0, Sum).
arccot(_, 0, _, _, Sum, Sum) :- !.
arccot(X, P, N, Sign, S0, Sum) :-
    S is S0 + Sign * (P // N), Q is P // (X * X), M is N + 2, Flip is -Sign,
    arccot(X, Q, M, Flip, S, Sum).

inverse(A, M, I) :- euclid(A, M, X, _), I is X mod M.
euclid(_, 0, 1, 0) :- !.
euclid(A, B, X, Y) :- divmod(A, B, Q, R), euclid(B, R, Y0, Z), X = Z, Y is Y0 - Q * Z.

main :-
    U is 10 ^ 60, arccot(5, U, A), arccot(239, U, B), Pi is 4 * (4 * A - B) // 10 ^ 10,
    format("~50d~n", [Pi]),
    P is 2 ** 61 - 1, Q is (1 << 89) - 1, N is P * Q,
    Phi is (P - 1) * (Q - 1), inverse(65537, Phi, D),
    Cipher is powm(123456789, 65537, N), Plain is powm(Cipher, D, N), writeln(Cipher -> Plain),
    X is 2 ** 1000, number_codes(X, Ds), aggregate_all(sum(C - 0'0), member(C, Ds), S), writeln(S),
    F is float(N), T is truncate(1.0e20), Over is 9223372036854775807 + 1, writeln([F, T, Over]).
:- initialization(main).
