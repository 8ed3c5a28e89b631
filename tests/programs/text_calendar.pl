% A month's calendar by Zeller's rule, and some dates.
leap(Y) :- Y mod 4 =:= 0, ( Y mod 100 =\= 0 -> true ; Y mod 400 =:= 0 ).

days(Y, 2, D) :- !, ( leap(Y) -> D = 29 ; D = 28 ).
days(_, M, D) :- ( memberchk(M, [4, 6, 9, 11]) -> D = 30 ; D = 31 ).

weekday(Y, M, D, W) :-
    ( M < 3 -> M1 is M + 12, Y1 is Y - 1 ; M1 = M, Y1 = Y ),
    W is (D + 13 * (M1 + 1) // 5 + Y1 + Y1 // 4 - Y1 // 100 + Y1 // 400 + 5) mod 7.

month(Y, M) :-
    format("~t~d-~|~`0t~d~2+~n Mo Tu We Th Fr Sa Su~n", [Y, M]),
    weekday(Y, M, 1, First), tab(3 * First), days(Y, M, Last),
    forall(between(1, Last, D),
           ( format("~|~t~d~3+", [D]), ( (First + D) mod 7 =:= 0 -> nl ; true ) )),
    format("~N").

main :-
    month(2024, 2),
    stamp_date_time(1700000000, Date, 'UTC'), print(Date), nl,
    format_time(atom(A), '%Y-%m-%d %H:%M:%S %a %b', Date), writeln(A),
    date_time_stamp(date(2000, 1, 1, 0, 0, 0, 0, -, -), Stamp), writeln(Stamp).
:- initialization(main).
