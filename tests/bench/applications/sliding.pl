% A* search on the eight puzzle, with a leftist heap and a binary tree of the boards seen.
% Exercises comparison of compound terms, persistent structures and table look-ups.

top :-
    findall(Moves, (start(Board), solve(Board, Moves)), Lengths),
    Lengths == [20, 23, 14, 28].

start([7, 2, 4, 5, 0, 6, 8, 3, 1]).
start([1, 6, 4, 8, 7, 0, 3, 2, 5]).
start([8, 1, 3, 4, 0, 2, 7, 6, 5]).
start([0, 8, 7, 6, 5, 4, 1, 3, 2]).

solve(Board, Moves) :- estimate(Board, 0, 0, H), search(heap(1, H-0-Board, nil, nil), nil, Moves).

search(heap(_, F-G-Board, L, R), Seen, Moves) :-
    (   F =:= G
    ->  Moves = G
    ;   meld(L, R, Rest),
        (   add_new(Seen, Board, Seen1)
        ->  G1 is G + 1,
            findall(Next, slide(Board, Next), Boards),
            enqueue(Boards, G1, Rest, Open),
            search(Open, Seen1, Moves)
        ;   search(Rest, Seen, Moves)
        )
    ).

enqueue([], _, Heap, Heap).
enqueue([Board|Boards], G, Heap0, Heap) :-
    estimate(Board, 0, G, F), meld(heap(1, F-G-Board, nil, nil), Heap0, Heap1), enqueue(Boards, G, Heap1, Heap).

estimate([], _, H, H).
estimate([Tile|Tiles], At, H0, H) :-
    (   Tile =:= 0
    ->  H1 = H0
    ;   H1 is H0 + abs((Tile - 1) // 3 - At // 3) + abs((Tile - 1) mod 3 - At mod 3)
    ),
    Next is At + 1,
    estimate(Tiles, Next, H1, H).

slide(Board, Next) :- position(Board, 0, 0, Blank), beside(Blank, At), position(Board, Tile, 0, At), swap(Board, Tile, Next).

position([X|Xs], Tile, I, At) :- ( X = Tile, I = At -> true ; J is I + 1, position(Xs, Tile, J, At) ).

beside(A, B) :- A > 2, B is A - 3.
beside(A, B) :- A < 6, B is A + 3.
beside(A, B) :- A mod 3 > 0, B is A - 1.
beside(A, B) :- A mod 3 < 2, B is A + 1.

swap([], _, []).
swap([X|Xs], Tile, [Y|Ys]) :- ( X =:= 0 -> Y = Tile ; X =:= Tile -> Y = 0 ; Y = X ), swap(Xs, Tile, Ys).

meld(nil, Heap, Heap) :- !.
meld(Heap, nil, Heap) :- !.
meld(A, B, Heap) :-
    A = heap(_, X, LA, RA), B = heap(_, Y, LB, RB),
    ( X @=< Y -> meld(RA, B, R), make_heap(X, LA, R, Heap) ; meld(A, RB, R), make_heap(Y, LB, R, Heap) ).

make_heap(X, A, B, Heap) :-
    rank(A, RA), rank(B, RB),
    ( RA >= RB -> R is RB + 1, Heap = heap(R, X, A, B) ; R is RA + 1, Heap = heap(R, X, B, A) ).

rank(nil, 0).
rank(heap(R, _, _, _), R).

add_new(nil, X, node(nil, X, nil)).
add_new(node(L, Y, R), X, Tree) :- compare(Order, X, Y), add_new(Order, L, Y, R, X, Tree).

add_new(<, L, Y, R, X, node(L1, Y, R)) :- add_new(L, X, L1).
add_new(>, L, Y, R, X, node(L, Y, R1)) :- add_new(R, X, R1).
