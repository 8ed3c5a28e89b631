% SEND + MORE = MONEY, a column at a time.
digit(D, Ds, Ds) :- nonvar(D), !.
digit(D, Ds, Rest) :- select(D, Ds, Rest).

column(A, B, S, Carry0-Ds0, Carry-Ds) :-
    digit(A, Ds0, Ds1), digit(B, Ds1, Ds2), digit(S, Ds2, Ds),
    Total is A + B + Carry0,
    S =:= Total mod 10,
    Carry is Total // 10.

solve([S,E,N,D], [M,O,R,E], [M,O,N,E,Y]) :-
    numlist(0, 9, Digits),
    foldl(column, [D,N,E,S,0], [E,R,O,M,0], [Y,E,N,O,M], 0-Digits, 0-_),
    M > 0, S > 0.

value(Ds, N) :- atomic_list_concat(Ds, A), atom_number(A, N).

main :-
    solve(A, B, C), maplist(value, [A, B, C], Ns),
    format("~t~d~7|~n+~t~d~7|~n~`-t~7|~n~t~d~7|~n", Ns),
    fail.
main.
:- initialization(main).
