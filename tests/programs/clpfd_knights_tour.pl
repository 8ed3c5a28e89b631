% A closed knight's tour of a 5 by 6 board.
:- use_module(library(clpfd)).

moves(Next, From, To) :-
    To is From + 1, X is (From - 1) mod 5, Y is (From - 1) // 5,
    findall(S, ( member(DX/DY, [1/2, 2/1, -1/2, -2/1, 1/(-2), 2/(-1), -1/(-2), -2/(-1)]),
                 U is X + DX, V is Y + DY, between(0, 4, U), between(0, 5, V), S is 5*V + U + 1 ), [First|Others]),
    foldl([A,B,B\/A]>>true, Others, First, Domain), Next in Domain.

main :- length(Squares, 30), foldl(moves, Squares, 1, _), circuit(Squares), once(labeling([ff], Squares)), writeln(Squares).

:- initialization(main).
