% Place N queens so that none attacks another. With Parallel on,
% idle threads take over branches of the search. The program is
% the same either way, and so are its solutions.
queens(N, Queens) :-
    numlist(1, N, Columns),
    place(Columns, [], Queens).

place([], Queens, Queens).
place(Columns, Placed, Queens) :-
    select(Queen, Columns, Others),
    safe(Placed, Queen, 1),
    place(Others, [Queen|Placed], Queens).

safe([], _, _).
safe([Other|Placed], Queen, Distance) :-
    abs(Queen - Other) =\= Distance,
    Further is Distance + 1,
    safe(Placed, Queen, Further).

draw(Queens) :-
    length(Queens, N),
    forall(member(Queen, Queens),
           ( forall(between(1, N, Column), square(Column, Queen)),
             nl )).

square(Queen, Queen) :- !, write('Q ').
square(_, _) :- write('· ').
