% Dynamic programming with mode-directed tables.

:- table distance(_, _, min), best(_, _, max), route(_, _, lattice(shorter/3)), ways(_, _, sum).

distance([], Ys, D) :- length(Ys, D).
distance([X|Xs], [], D) :- length([X|Xs], D).
distance([X|Xs], [Y|Ys], D) :- distance(Xs, Ys, E), ( X == Y -> D = E ; D is E + 1 ).
distance([_|Xs], [Y|Ys], D) :- distance(Xs, [Y|Ys], E), D is E + 1.
distance([X|Xs], [_|Ys], D) :- distance([X|Xs], Ys, E), D is E + 1.

best([], _, 0).
best([_|Items], Room, Value) :- best(Items, Room, Value).
best([Weight-Worth|Items], Room, Value) :-
    Weight =< Room, Left is Room - Weight, best(Items, Left, Rest), Value is Rest + Worth.

road(a, b). road(b, c). road(c, a). road(c, d). road(b, d). road(d, e).

route(X, Y, [X, Y]) :- road(X, Y).
route(X, Y, Route) :- route(X, Z, Start), road(Z, Y), append(Start, [Y], Route).

shorter(A, B, Shorter) :- length(A, M), length(B, N), ( M =< N -> Shorter = A ; Shorter = B ).

ways(0, _, 1).
ways(Amount, [Coin|Coins], N) :-
    Amount > 0,
    (   Coin =< Amount, Left is Amount - Coin, ways(Left, [Coin|Coins], N)
    ;   ways(Amount, Coins, N)
    ).

:- distance(`kitten`, `sitting`, D), format("edit distance ~d~n", [D]).
:- best([5-10, 4-40, 6-30, 3-50], 10, V), format("knapsack ~d~n", [V]).
:- setof(Y-R, route(a, Y, R), Routes), forall(member(Y-R, Routes), format("to ~w: ~w~n", [Y, R])).
:- ways(30, [1, 2, 5, 10], N), format("~d ways to pay~n", [N]).
