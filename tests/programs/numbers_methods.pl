% Roots, integrals and a picture of the Mandelbrot set.
newton(F, X0, X) :-
    call(F, X0, Y), H = 1.0e-7, X1 is X0 + H, call(F, X1, Y1),
    Next is X0 - Y * H / (Y1 - Y),
    ( abs(Next - X0) < 1.0e-12 -> X = Next ; newton(F, Next, X) ).

simpson(F, A, B, N, Area) :-
    H is (B - A) / N,
    aggregate_all(sum(W * Y),
                  ( between(0, N, I), X is A + I * H, call(F, X, Y),
                    ( (I =:= 0 ; I =:= N) -> W = 1 ; W is 2 + 2 * (I mod 2) ) ),
                  Sum),
    Area is Sum * H / 3.

escapes(_, _, X, Y, _) :- X * X + Y * Y > 4, !.
escapes(A, B, X, Y, N) :-
    N > 0, U is X * X - Y * Y + A, V is 2 * X * Y + B, M is N - 1, escapes(A, B, U, V, M).

:- newton([X, Y]>>(Y is cos(X) - X), 1, Root), format("~10f~n", Root).
:- simpson([X, Y]>>(Y is sin(X)), 0, pi, 100, Area), format("~8f~n", Area).
:- forall(between(-4, 4, R),
          ( forall(between(-24, 8, C), ( escapes(C / 12, R / 4, 0, 0, 30) -> write('.') ; write(#) )), nl )).
