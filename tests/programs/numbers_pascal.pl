% Pascal's triangle, triples and perfect numbers.
next(Row, Next) :- append([0], Row, A), append(Row, [0], B), maplist(plus, A, B, Next).

triangle(0, _) :- !.
triangle(N, Row) :-
    atomic_list_concat(Row, ' ', Line), format("~t~w~t~30|~n", [Line]),
    next(Row, Next), succ(M, N), triangle(M, Next).

triple(A, B, C) :-
    between(1, inf, C), between(1, C, B), between(1, B, A),
    A * A + B * B =:= C * C, gcd(A, B) =:= 1.

perfect(N) :-
    Half is N >> 1,
    aggregate_all(sum(D), (between(1, Half, D), N mod D =:= 0), N).

main :-
    triangle(8, [1]),
    findall(A-B-C, limit(4, triple(A, B, C)), Ts), writeln(Ts),
    findall(N, (between(2, 500, N), perfect(N)), Ps, [and, so, on]), writeln(Ps).
:- initialization(main).
