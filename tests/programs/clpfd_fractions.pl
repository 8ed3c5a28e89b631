% A/BC + D/EF + G/HI = 1, given two of its digits.
:- use_module(library(clpfd)).

main :-
    Digits = [A,B,C,D,E,F,G,H,I], Digits ins 1..9, all_different(Digits), A = 9, B = 1,
    X #= 10*B + C, Y #= 10*E + F, Z #= 10*H + I, A*Y*Z + D*X*Z + G*X*Y #= X*Y*Z, D #< G,
    once(label([C,E,F,H,I,D,G])), format("~w/~w + ~w/~w + ~w/~w~n", [A,X,D,Y,G,Z]).

:- initialization(main).
