% The towers of Hanoi, counting moves with flag/3.
move(1, From, To, _) :-
    !,
    flag(moves, N, N + 1),
    write('Move top disk from '), write(From), write(' to '), write(To), nl.
move(N, From, To, Via) :-
    M is N - 1,
    move(M, From, Via, To),
    move(1, From, To, _),
    move(M, Via, To, From).

moves(0, _, _, _) --> !.
moves(N, A, B, C) --> { succ(M, N) }, moves(M, A, C, B), [A->B], moves(M, C, B, A).

main :-
    move(3, left, right, centre),
    flag(moves, Count, 0), format('~d moves~n', Count),
    phrase(moves(2, a, b, c), Ms), print(Ms), nl,
    phrase(moves(15, a, b, c), Many), length(Many, L), print(L), nl,
    halt.
:- initialization(main).
