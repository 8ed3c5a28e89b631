% Alpha-beta search in Kalah, the game of sowing seeds around a board.
% Exercises list surgery, integer arithmetic, and cuts in a recursive search.

top :-
    findall(Value, (member(Seeds, [3, 4, 5]), opening(Seeds, Board), best(6, Board, -999, 999, Value)), Values),
    Values == [2, 3, 4].

opening(N, board(Pits, 0, Pits, 0)) :- Pits = [N, N, N, N, N, N].

best(Depth, Board, Alpha, Beta, Value) :-
    Board = board(Mine, Store, Theirs, Other),
    (   Depth =:= 0
    ->  Value is Store - Other
    ;   Mine = [0, 0, 0, 0, 0, 0]
    ->  add_up(Theirs, Other, Total), Value is Store - Total
    ;   Less is Depth - 1,
        try_pits(Mine, 1, Less, Board, Alpha, Beta, Value)
    ).

try_pits([], _, _, _, Alpha, _, Alpha).
try_pits([0|Pits], I, Depth, Board, Alpha, Beta, Value) :-
    !, J is I + 1, try_pits(Pits, J, Depth, Board, Alpha, Beta, Value).
try_pits([Seeds|Pits], I, Depth, Board, Alpha, Beta, Value) :-
    play(I, Seeds, Board, After),
    (   (I + Seeds) mod 13 =:= 7
    ->  best(Depth, After, Alpha, Beta, Score)
    ;   turn(After, Turned), Low is -Beta, High is -Alpha,
        best(Depth, Turned, Low, High, Theirs), Score is -Theirs
    ),
    (   Score >= Beta
    ->  Value = Score
    ;   Best is max(Alpha, Score), J is I + 1,
        try_pits(Pits, J, Depth, Board, Best, Beta, Value)
    ).

turn(board(A, S, B, T), board(B, T, A, S)).

play(I, Seeds, board(Mine0, S, Theirs, T), Board) :-
    lift(I, Mine0, Seeds, Mine, Left),
    sow_around(Left, board(Mine, S, Theirs, T), Sown),
    Last is (I + Seeds) mod 13,
    capture(Last, Sown, Board).

lift(1, [_|Pits0], Seeds, [0|Pits], Left) :- !, sow(Pits0, Seeds, Pits, Left).
lift(I, [P|Pits0], Seeds, [P|Pits], Left) :- J is I - 1, lift(J, Pits0, Seeds, Pits, Left).

sow(Pits, 0, Pits, 0) :- !.
sow([], Left, [], Left).
sow([P|Pits0], Seeds, [Q|Pits], Left) :- Q is P + 1, Fewer is Seeds - 1, sow(Pits0, Fewer, Pits, Left).

sow_around(0, Board, Board) :- !.
sow_around(Seeds, board(Mine0, S0, Theirs0, T), Board) :-
    S is S0 + 1, Fewer is Seeds - 1,
    sow(Theirs0, Fewer, Theirs, Over), sow(Mine0, Over, Mine, Left),
    sow_around(Left, board(Mine, S, Theirs, T), Board).

capture(Last, board(Mine0, S0, Theirs0, T), board(Mine, S, Theirs, T)) :-
    Last >= 1, Last =< 6,
    empty(Last, Mine0, 1, Mine),
    Opposite is 7 - Last,
    empty(Opposite, Theirs0, Taken, Theirs),
    Taken > 0,
    !,
    S is S0 + Taken + 1.
capture(_, Board, Board).

empty(1, [Seeds|Pits], Found, [0|Pits]) :- !, Found = Seeds.
empty(I, [P|Pits0], Seeds, [P|Pits]) :- J is I - 1, empty(J, Pits0, Seeds, Pits).

add_up([], Sum, Sum).
add_up([X|Xs], Sum0, Sum) :- Sum1 is Sum0 + X, add_up(Xs, Sum1, Sum).
