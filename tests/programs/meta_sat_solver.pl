% Clausal form, and the Davis-Putnam procedure.
:- op(300, fy, ~), op(400, xfy, &), op(500, xfy, v), op(600, xfy, ->>).

cnf(A ->> B, C) :- !, cnf(~A v B, C).
cnf(~ ~A, C) :- !, cnf(A, C).
cnf(~(A & B), C) :- !, cnf(~A v ~B, C).
cnf(~(A v B), C) :- !, cnf(~A & ~B, C).
cnf(~(A ->> B), C) :- !, cnf(A & ~B, C).
cnf(A & B, C) :- !, cnf(A, X), cnf(B, Y), ord_union(X, Y, C).
cnf(A v B, C) :- !, cnf(A, X), cnf(B, Y), setof(R, P^Q^(member(P, X), member(Q, Y), ord_union(P, Q, R)), C).
cnf(L, [[L]]).

negate(~A, A) :- !.
negate(A, ~A).

sat([], []).
sat([[L|Ls]|Cs], [Pick|Model]) :-
    ( Pick = L ; negate(L, Pick) ), negate(Pick, Not),
    exclude(memberchk(Pick), [[L|Ls]|Cs], Open),
    maplist({Not}/[C, D]>>delete(C, Not, D), Open, Next),
    \+ memberchk([], Next), sat(Next, Model).

check(F) :- cnf(~F, Cs), ( sat(Cs, M) -> R = fails_when(M) ; R = valid ), writeln(F : R).

:- check(((p ->> q) ->> p) ->> p), check(p v q ->> p & q), check(~(p & q) ->> ~p v ~q).
