% A knight's tour by Warnsdorff's rule.
size(6).

jump(X/Y, U/V) :-
    member(DX/DY, [1/2, 2/1, -1/2, -2/1, 1/ -2, 2/ -1, -1/ -2, -2/ -1]),
    U is X + DX, V is Y + DY,
    size(N), between(1, N, U), between(1, N, V).

free(From, Seen, To) :- jump(From, To), \+ memberchk(To, Seen).

tour(Seen, Tour) :- size(N), length(Seen, L), L =:= N ^ 2, !, reverse(Seen, Tour).
tour([At|Seen], Tour) :-
    order_by([asc(Exits)], (free(At, Seen, To), aggregate_all(count, free(To, [At|Seen], _), Exits))),
    tour([To, At|Seen], Tour).

main :-
    tour([1/1], Tour), size(N),
    forall(between(1, N, Y),
           ( forall((between(1, N, X), nth1(I, Tour, X/Y)), format("~|~`0t~d~2+ ", [I])), nl )).
:- initialization(main).
