% Perfect play by memoised negamax.
:- dynamic memo/3.

line(1,2,3). line(4,5,6). line(7,8,9). line(1,4,7).
line(2,5,8). line(3,6,9). line(1,5,9). line(3,5,7).

won(P, B) :- line(I, J, K), nth1(I, B, P), nth1(J, B, P), nth1(K, B, P), !.
other(x, o).
other(o, x).

best(B, P, -1-B) :- other(P, Q), won(Q, B), !.
best(B, _, 0-B) :- \+ memberchk(-, B), !.
best(B, P, R) :- memo(B, P, R), !.
best(B, P, V-Next) :-
    other(P, Q),
    aggregate_all(max(S, N), (select(-, B, P, N), best(N, Q, T-_), S is -T), max(V, Next)),
    assertz(memo(B, P, V-Next)).

play(B, P) :-
    format("~w~w~w/~w~w~w/~w~w~w~n", B),
    best(B, P, V-Next),
    ( Next == B -> writeq(result(P, V, B)), nl ; other(P, Q), play(Next, Q) ).

:- play([x,o,-, -,-,-, -,-,-], x).
