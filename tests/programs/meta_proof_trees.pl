% A meta-interpreter that explains its answers.
:- dynamic edge/2, path/3.

edge(a, b). edge(b, c). edge(c, d).
path(X, Y, 1) :- edge(X, Y).
path(X, Y, N) :- edge(X, Z), path(Z, Y, M), N is M + 1.

prove(true, []) :- !.
prove((A, B), Ps) :- !, prove(A, As), prove(B, Bs), append(As, Bs, Ps).
prove(G, [built_in(G)]) :- predicate_property(G, built_in), !, call(G).
prove(G, [G-Ps]) :- clause(G, Body), prove(Body, Ps).

explain(Depth, built_in(G)) :- tab(Depth), format("~p by arithmetic~n", [G]).
explain(Depth, G-[]) :- tab(Depth), format("~p is a fact~n", [G]).
explain(Depth, G-[P|Ps]) :-
    tab(Depth), format("~p because~n", [G]),
    Next is Depth + 2, maplist(explain(Next), [P|Ps]).

:- prove(path(a, d, _), [Proof]), explain(0, Proof).
:- listing(edge/2).
