% Hindley-Milner type inference for a functional language with let-polymorphism.
% Exercises unification of large terms, environments and instantiation of type schemes.

top :-
    findall(Size, (between(1, 40, N), program(N, P), prelude(Env), infer(P, Env, T), size(T, 0, Size)), Sizes),
    add_up(Sizes, 0, Total),
    Total == 680.

prelude([nil-poly([], list(_)), cons-poly([], fn(A, fn(list(A), list(A)))), head-poly([], fn(list(B), B)),
         tail-poly([], fn(list(C), list(C))), null-poly([], fn(list(_), bool)), plus-mono(fn(int, fn(int, int))),
         pair-poly([], fn(D, fn(E, pair(D, E)))), first-poly([], fn(pair(F, _), F))]).

program(N, let(map, Map, let(fold, Fold, let(compose, Compose, let(twice, Twice, Body))))) :-
    Map = fix(m, lam(f, lam(l, if(app(null, l), nil,
              app(app(cons, app(f, app(head, l))), app(app(m, f), app(tail, l))))))),
    Fold = fix(r, lam(f, lam(z, lam(l, if(app(null, l), z,
               app(app(app(r, f), app(app(f, z), app(head, l))), app(tail, l))))))),
    Compose = lam(f, lam(g, lam(x, app(f, app(g, x))))),
    Twice = lam(f, app(app(compose, f), f)),
    pipeline(N, app(app(cons, 1), nil), Body).

pipeline(0, E, E) :- !.
pipeline(N, E, let(v(N), Stage, Rest)) :-
    Kind is N mod 4, stage(Kind, E, Stage), M is N - 1, pipeline(M, v(N), Rest).

stage(0, E, app(app(map, lam(x, app(app(pair, x), app(app(twice, app(plus, 1)), 2)))), E)).
stage(1, E, app(app(map, lam(x, app(app(cons, x), nil))), E)).
stage(2, E, app(app(app(fold, lam(a, lam(x, app(app(cons, x), a)))), nil), E)).
stage(3, E, app(app(twice, app(map, lam(x, app(first, app(app(pair, x), nil))))), E)).

infer(N, _, int) :- integer(N), !.
infer(lam(X, Body), Env, fn(A, B)) :- !, infer(Body, [X-mono(A)|Env], B).
infer(app(F, X), Env, B) :- !, infer(F, Env, T), infer(X, Env, A), same(T, fn(A, B)).
infer(if(C, X, Y), Env, T) :- !, infer(C, Env, TC), same(TC, bool), infer(X, Env, T), infer(Y, Env, U), same(T, U).
infer(fix(F, Body), Env, T) :- !, infer(Body, [F-mono(U)|Env], T), same(T, U).
infer(let(X, E, Body), Env, T) :- !, infer(E, Env, A), fixed(Env, Fixed), infer(Body, [X-poly(Fixed, A)|Env], T).
infer(X, Env, T) :- scheme(Env, X, S), instance_of(S, T).

scheme([Y-S|Env], X, Found) :- ( X == Y -> Found = S ; scheme(Env, X, Found) ).

fixed([], []).
fixed([_-mono(T)|Env], [T|Ts]) :- fixed(Env, Ts).
fixed([_-poly(_, _)|Env], Ts) :- fixed(Env, Ts).

instance_of(mono(T), T).
instance_of(poly(Fixed, T), U) :- copy_term(Fixed-T, Fixed-U).

same(A, B) :- var(A), !, ( A == B -> true ; absent(B, A), A = B ).
same(A, B) :- var(B), !, absent(A, B), B = A.
same(int, int).
same(bool, bool).
same(list(A), list(B)) :- same(A, B).
same(fn(A, B), fn(C, D)) :- same(A, C), same(B, D).
same(pair(A, B), pair(C, D)) :- same(A, C), same(B, D).

absent(T, V) :- var(T), !, T \== V.
absent(int, _).
absent(bool, _).
absent(list(A), V) :- absent(A, V).
absent(fn(A, B), V) :- absent(A, V), absent(B, V).
absent(pair(A, B), V) :- absent(A, V), absent(B, V).

size(T, N0, N) :- \+ compound(T), !, N is N0 + 1.
size(T, N0, N) :- T =.. [_|Args], N1 is N0 + 1, sizes(Args, N1, N).

sizes([], N, N).
sizes([T|Ts], N0, N) :- size(T, N0, N1), sizes(Ts, N1, N).

add_up([], Sum, Sum).
add_up([X|Xs], Sum0, Sum) :- Sum1 is Sum0 + X, add_up(Xs, Sum1, Sum).
