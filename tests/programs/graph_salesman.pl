% The travelling salesman, keeping the best tour in a global variable.
city(a, 0, 0). city(b, 3, 4). city(c, 7, 1). city(d, 2, 9). city(e, 8, 8). city(f, 5, 5.5).

distance(A, B, D) :- city(A, X, Y), city(B, U, V), D is sqrt((X - U) ** 2 + (Y - V) ** 2).

tour([At|Seen], [], Cost) :-
    distance(At, a, D), Total is Cost + D,
    nb_getval(best, Best-_), Total < Best - 1.0e-9,
    reverse([a, At|Seen], Tour), nb_setval(best, Total-Tour),
    format("~4f ~w~n", [Total, Tour]).
tour([At|Seen], Left, Cost) :-
    select(Next, Left, Rest), distance(At, Next, D), Total is Cost + D,
    nb_getval(best, Best-_), Total < Best,
    tour([Next, At|Seen], Rest, Total).

main :-
    nb_setval(best, 1.0e9-none),
    \+ (tour([a], [b, c, d, e, f], 0), fail),
    nb_getval(best, Result), print(Result), nl.
:- initialization(main).
