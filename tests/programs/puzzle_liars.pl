% Knights always tell the truth, and knaves never do.
:- op(700, xfx, says).
:- op(650, xfx, is_a).

kind(knight).
kind(knave).

X is_a X.

knight says S :- call(S).
knave says S :- \+ S.

puzzle(1, [A, B], A says (A is_a knave, B is_a knave)).
puzzle(2, [A, B], A says (A is_a knave ; B is_a knight)).
puzzle(3, [A, B, C], (B says (A says A is_a knave), C says B is_a knave)).
puzzle(4, [A], A says A is_a knave).

main :-
    puzzle(N, People, Facts),
    findall(People, (maplist(kind, People), Facts), Answers),
    numbervars(People, 0, _),
    format("~d: ~p~n   ~w~n", [N, Facts, Answers]),
    fail ; true.
:- initialization(main).
