% A Turing machine, and a finite automaton with empty moves.
rule(a, 0, 1, right, b). rule(a, 1, 1, left, c).
rule(b, 0, 1, left, a).  rule(b, 1, 1, right, b).
rule(c, 0, 1, left, b).  rule(c, 1, 1, right, halt).

shift(left, tape([], S, R), tape([], 0, [S|R])).
shift(left, tape([X|L], S, R), tape(L, X, [S|R])).
shift(right, tape(L, S, []), tape([S|L], 0, [])).
shift(right, tape(L, S, [X|R]), tape([S|L], X, R)).

run(halt, _) :- !.
run(Q, tape(L, S, R)) :-
    reverse(L, Left), format("~w ~w<~w>~w~n", [Q, Left, S, R]),
    rule(Q, S, W, Way, Next), shift(Way, tape(L, W, R), T), run(Next, T).

arc(1, a, 1). arc(1, b, 1). arc(1, a, 2). arc(2, b, 3).
silent(2, 3).
accepts(3, []).
accepts(Q, [X|Xs]) :- arc(Q, X, P), accepts(P, Xs).
accepts(Q, Xs) :- silent(Q, P), accepts(P, Xs).

:- run(a, tape([], 0, [])).
:- length(W, 3), setof(W, accepts(1, W), Ws), writeln(Ws).
