% Listing a program back.
:- dynamic grade/2, counter/1, greet/1, safe_div/3, nothing/0.

grade(Score, Grade) :-
    (   Score >= 90 -> Grade = a
    ;   Score >= 50, \+ Score =:= 66 -> Grade = 'B+'
    ;   Grade = "fail"
    ).

counter(0).

greet([]) :- !.
greet([Name|Names]) :- format("hi ~w~n", [Name]), ( Names = [] ; greet(Names) ).

safe_div(X, Y, Z) :- catch(Z is X / Y, _, fail).

main :-
    forall(member(H, [grade(_, _), counter(_), greet(_), safe_div(_, _, _)]),
           forall(clause(H, B), portray_clause((H :- B)))),
    assertz((double(X, Y) :- Y is 2 * X)), listing(double/2),
    listing(nothing/0),
    portray_clause(f(A, _, A, 'it''s', [1, 2|_], {x, y}, -(3), - 3, 1 - 2)).
:- initialization(main).
