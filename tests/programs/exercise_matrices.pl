% Matrices as lists of rows.
transpose([[]|_], []) :- !.
transpose(M, [Col|Cols]) :- maplist([[H|T], H, T]>>true, M, Col, Rest), transpose(Rest, Cols).

dot(A, B, D) :- foldl([X, Y, S0, S]>>(S is S0 + X * Y), A, B, 0, D).

multiply(A, B, C) :- transpose(B, T), maplist({T}/[Row, Out]>>maplist(dot(Row), T, Out), A, C).

determinant([[X]], X) :- !.
determinant([Row|Rows], D) :-
    aggregate_all(sum(V),
                  ( nth0(I, Row, X), maplist(without(I), Rows, Minor),
                    determinant(Minor, M), V is (-1) ** I * X * M ),
                  D).
without(I, Row, Rest) :- nth0(I, Row, _, Rest).

show(M) :- forall(member(R, M), (forall(member(X, R), format("~|~t~d~6+", [X])), nl)).

main :-
    A = [[2,-3,1], [2,0,-1], [1,4,5]],
    transpose(A, T), show(T),
    multiply(A, T, P), show(P),
    determinant(P, D), format("det = ~D~n", [D]).
:- initialization(main).
