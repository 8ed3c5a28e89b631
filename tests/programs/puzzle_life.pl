% Conway's game of life on a set of live cells.
neighbour(X-Y, U-V) :-
    between(-1, 1, DX), between(-1, 1, DY), DX-DY \== 0-0,
    U is X + DX, V is Y + DY.

step(Live, Next) :-
    findall(N, (member(C, Live), neighbour(C, N)), Ns),
    msort(Ns, Sorted), clumped(Sorted, Counts),
    convlist(survives(Live), Counts, Next).

survives(_, C-3, C).
survives(Live, C-2, C) :- ord_memberchk(C, Live).

draw(Live) :-
    forall(between(0, 3, Y),
           ( forall(between(0, 5, X), ( memberchk(X-Y, Live) -> put_char(#) ; put_char('.') )), nl )),
    nl.

run(0, _) :- !.
run(N, Live) :- draw(Live), step(Live, Next), M is N - 1, run(M, Next).

:- sort([1-0, 2-1, 0-2, 1-2, 2-2], Glider), run(4, Glider).
