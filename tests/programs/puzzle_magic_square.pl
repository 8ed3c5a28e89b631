% Every magic square of order three.
line(A, B, C) :- A + B + C =:= 15.

pick([], Ds, Ds).
pick([X|Xs], Ds, Rest) :- select(X, Ds, Ds1), pick(Xs, Ds1, Rest).

magic([[A,B,C], [D,E,F], [G,H,I]]) :-
    numlist(1, 9, D0),
    pick([A,B,C], D0, D1), line(A, B, C),
    pick([D,G], D1, D2), line(A, D, G),
    pick([E,F], D2, D3), line(D, E, F), line(C, E, G),
    pick([H,I], D3, []), line(B, E, H), line(A, E, I).

main :-
    forall(call_nth(magic(S), N), (flatten(S, Flat), format("#~d ~w~n", [N, Flat]))),
    once(offset(3, magic(Fourth))),
    maplist(sum_list, Fourth, Sums), writeln(Fourth-Sums),
    findall(Corner, distinct(Corner, magic([[Corner|_]|_])), Corners), writeln(Corners).

:- initialization(main).
