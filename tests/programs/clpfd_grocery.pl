% Four prices whose sum and product are both 7.11.
:- use_module(library(clpfd)).

main :-
    Prices = [A,B,C,D], Prices ins 1..711, A + B + C + D #= 711, A*B*C*D #= 711000000,
    A #= 79*_, chain([B,C,D], #=<), once(labeling([bisect], Prices)), writeln(Prices).

:- initialization(main).
