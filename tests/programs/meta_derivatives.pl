% Symbolic differentiation and simplification.
d(X, X, 1) :- !.
d(C, _, 0) :- atomic(C).
d(U + V, X, A + B) :- d(U, X, A), d(V, X, B).
d(U - V, X, A - B) :- d(U, X, A), d(V, X, B).
d(U * V, X, A * V + U * B) :- d(U, X, A), d(V, X, B).
d(U / V, X, (A * V - U * B) / V ^ 2) :- d(U, X, A), d(V, X, B).
d(U ^ N, X, N * U ^ M * A) :- number(N), M is N - 1, d(U, X, A).
d(sin(U), X, cos(U) * A) :- d(U, X, A).
d(cos(U), X, -sin(U) * A) :- d(U, X, A).

simplify(E, S) :- compound(E), !, mapargs(simplify, E, F), ( rewrite(F, S) -> true ; S = F ).
simplify(E, E).

rewrite(X + 0, X). rewrite(0 + X, X). rewrite(X - 0, X). rewrite(0 - X, -X).
rewrite(_ * 0, 0). rewrite(0 * _, 0). rewrite(X * 1, X). rewrite(1 * X, X). rewrite(X ^ 1, X).
rewrite(E, V) :- E =.. [_, A, B], number(A), number(B), V is E.

:- forall(member(E, [3 * x ^ 2 + 2 * x - 7, sin(x) * cos(2 * x), 1 / x, (x + 1) ^ -2]),
          (d(E, x, D), simplify(D, S), format("d/dx ~w = ~w~n", [E, S]))).
