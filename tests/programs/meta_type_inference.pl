% Types for the lambda calculus, with the occurs check.
:- op(200, yfx, @).

type(_, N, int) :- integer(N), !.
type(Env, X, T) :- atom(X), !, memberchk(X:S, Env), instance_of(S, T).
type(Env, fn(X, B), A -> R) :- type([X:mono(A)|Env], B, R).
type(Env, F @ X, R) :- type(Env, F, T), type(Env, X, A), unify_with_occurs_check(T, A -> R).
type(Env, (A, B), S * T) :- type(Env, A, S), type(Env, B, T).
type(Env, let(X, E, B), T) :- type(Env, E, S), type([X:poly(Env, S)|Env], B, T).

instance_of(mono(T), T).
instance_of(poly(Env, S), T) :- copy_term(Env-S, Env-T).

infer(E) :-
    ( type([], E, T) -> numbervars(T, 0, _) ; T = 'no type' ),
    format("~w : ~p~n", [E, T]).

:- infer(fn(x, x)).
:- infer(fn(f, fn(g, fn(x, f @ x @ (g @ x))))).
:- infer(fn(x, x @ x)).
:- infer(let(id, fn(x, x), (id @ 1, id @ id))).
