% Eight queens, drawn.
queens(N, Qs) :- numlist(1, N, Ns), place(Ns, [], Qs).

place([], Qs, Qs).
place(Free, Placed, Qs) :-
    select(Q, Free, Rest),
    \+ attacks(Q, Placed),
    place(Rest, [Q|Placed], Qs).

attacks(Q, Placed) :- nth1(D, Placed, P), abs(P - Q) =:= D.

draw(Qs) :-
    length(Qs, N),
    forall(member(Q, Qs),
           ( Before is Q - 1, After is N - Q, format("~*c~c~*c~n", [Before, 0'., 0'Q, After, 0'.]) )).

main :-
    once(queens(8, Qs)), draw(Qs),
    forall(between(1, 7, N), (aggregate_all(count, queens(N, _), C), format("~w:~w ", [N, C]))),
    nl.
:- initialization(main).
