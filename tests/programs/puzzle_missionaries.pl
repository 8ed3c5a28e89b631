% Missionaries and cannibals, depth first.
boat(1, 0). boat(2, 0). boat(0, 1). boat(0, 2). boat(1, 1).

legal(M, C) :-
    between(0, 3, M), between(0, 3, C),
    ( M >= C ; M =:= 0 ),
    ( 3 - M >= 3 - C ; M =:= 3 ), !.

step(s(M, C, Side), s(M1, C1, Side1)) :-
    boat(DM, DC), Side1 is -Side,
    M1 is M - Side * DM, C1 is C - Side * DC,
    legal(M1, C1).

path(Goal, Goal, Seen, Seen).
path(S, Goal, Seen, Path) :- step(S, T), not(member(T, Seen)), path(T, Goal, [T|Seen], Path).

main :-
    Start = s(3, 3, 1),
    findall(P, path(Start, s(0, 0, -1), [Start], P), [First|Others]),
    reverse(First, Path), maplist(writeln, Path),
    length(Others, N), format("and ~w other ways~n", N).
:- initialization(main).
