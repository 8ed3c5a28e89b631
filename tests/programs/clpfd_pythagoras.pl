% Pythagorean triples.
:- use_module(library(clpfd)).

main :-
    [A,B,C] ins 1..30, A #< B, A^2 + B^2 #= C^2,
    forall(label([A,B,C]), writeln(A-B-C)).

:- initialization(main).
