% Eight balls in two boxes, and none in a box with two that sum to it.
:- use_module(library(clpfd)).

sum_free(Boxes, X-Y) :-
    Z is X + Y, nth1(X, Boxes, A), nth1(Y, Boxes, B), nth1(Z, Boxes, C), A #= B #==> A #\= C.

main :-
    forall(member(N, [7, 8, 9]),
           ( length(Boxes, N), Boxes ins 1..2,
             findall(X-Y, (between(1, N, Y), between(1, N, X), X < Y, X + Y =< N), Pairs),
             findall(Boxes, (maplist(sum_free(Boxes), Pairs), label(Boxes)), All), writeln(N-All) )).

:- initialization(main).
