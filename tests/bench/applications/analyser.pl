% Interval analysis of a small imperative language, with widening, over generated programs.
% Exercises traversal of syntax trees, environments as lists, and fixed points.

top :-
    findall(Sum, (between(1, 12, Seed), bounded_total(Seed, Sum)), Sums),
    Sums == [88814, 69892, 45842, 24297, 88814, 16187, 30111, 88814, 47557, 45719, 0, 22284].

bounded_total(Seed, Sum) :-
    block(4, 5, Program, Seed, _),
    findall(V-range(0, 0), between(0, 11, V), Start),
    run(Program, Start, End),
    total(End, 0, Sum).

total([], Sum, Sum).
total([_-range(L, H)|Env], Sum0, Sum) :- Sum1 is (Sum0 * 7 + H - L) mod 100003, total(Env, Sum1, Sum).

draw(N, X, S0, S) :- S is S0 * 16807 mod 2147483647, X is (S >> 4) mod N.

block(_, 0, [], S, S) :- !.
block(Depth, N, [Statement|Rest], S0, S) :-
    ( Depth =:= 0 -> Kind = 0, S1 = S0 ; draw(4, Kind, S0, S1) ),
    Below is Depth - 1,
    statement(Kind, Below, Statement, S1, S2),
    M is N - 1,
    block(Depth, M, Rest, S2, S).

statement(2, D, if(less(V, K), A, B)) --> !, draw(12, V), draw(50, K), block(D, 3, A), block(D, 2, B).
statement(3, D, while(less(V, K), [set(V, add(var(V), num(1)))|B])) --> !, draw(12, V), draw(50, K), block(D, 3, B).
statement(_, _, set(V, E)) --> draw(12, V), expression(2, E).

expression(0, E) --> !, draw(24, X), { X < 12 -> E = var(X) ; E = num(X) }.
expression(D, E) --> draw(3, Kind), { Below is D - 1 }, expression(Below, A), expression(Below, B), { operator(Kind, A, B, E) }.

operator(0, A, B, add(A, B)).
operator(1, A, B, sub(A, B)).
operator(2, A, B, least(A, B)).

clamp(X, Y) :- Y is max(-9999, min(9999, X)).

value(num(N), _, range(N, N)).
value(var(V), Env, R) :- lookup(Env, V, R).
value(add(A, B), Env, range(L, H)) :-
    value(A, Env, range(L1, H1)), value(B, Env, range(L2, H2)),
    L0 is L1 + L2, H0 is H1 + H2, clamp(L0, L), clamp(H0, H).
value(sub(A, B), Env, range(L, H)) :-
    value(A, Env, range(L1, H1)), value(B, Env, range(L2, H2)),
    L0 is L1 - H2, H0 is H1 - L2, clamp(L0, L), clamp(H0, H).
value(least(A, B), Env, range(L, H)) :-
    value(A, Env, range(L1, H1)), value(B, Env, range(L2, H2)),
    L is min(L1, L2), H is min(H1, H2).

lookup([K-R|Env], V, Found) :- ( K =:= V -> Found = R ; lookup(Env, V, Found) ).

store([V-_|Env], V, R, [V-R|Env]) :- !.
store([Pair|Env0], V, R, [Pair|Env]) :- store(Env0, V, R, Env).

run([], Env, Env).
run([S|Ss], Env0, Env) :- ( Env0 == dead -> Env = dead ; step(S, Env0, Env1), run(Ss, Env1, Env) ).

step(set(V, E), Env0, Env) :- value(E, Env0, R), store(Env0, V, R, Env).
step(if(Test, A, B), Env0, Env) :-
    split(Test, Env0, Yes, No), run(A, Yes, EnvA), run(B, No, EnvB), merge(join, EnvA, EnvB, Env).
step(while(Test, Body), Env0, Env) :-
    split(Test, Env0, Yes, _), run(Body, Yes, After), merge(widen, Env0, After, Next),
    ( Next == Env0 -> Env = Next ; step(while(Test, Body), Next, Env) ).

split(less(V, K), Env, Yes, No) :-
    lookup(Env, V, range(L, H)),
    ( L < K -> Top is min(H, K - 1), store(Env, V, range(L, Top), Yes) ; Yes = dead ),
    ( H >= K -> Bottom is max(L, K), store(Env, V, range(Bottom, H), No) ; No = dead ).

merge(_, dead, Env, Env) :- !.
merge(_, Env, dead, Env) :- !.
merge(How, A, B, Env) :- merge_each(A, B, How, Env).

merge_each([], [], _, []).
merge_each([V-A|As], [_-B|Bs], How, [V-R|Rs]) :- combine(How, A, B, R), merge_each(As, Bs, How, Rs).

combine(join, range(L1, H1), range(L2, H2), range(L, H)) :- L is min(L1, L2), H is max(H1, H2).
combine(widen, range(L1, H1), range(L2, H2), range(L, H)) :-
    ( L2 < L1 -> L is max(-9999, 4 * L2 - 3 * L1 - 500) ; L = L1 ),
    ( H2 > H1 -> H is min(9999, 4 * H2 - 3 * H1 + 500) ; H = H1 ).
