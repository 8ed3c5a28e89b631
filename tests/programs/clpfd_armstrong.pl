% Numbers that are the sum of the cubes of their digits.
:- use_module(library(clpfd)).

main :-
    [A,B,C] ins 0..9, A #> 0, N #= 100*A + 10*B + C, N #= A^3 + B^3 + C^3,
    findall(N, label([A,B,C]), Ns), writeln(Ns).

:- initialization(main).
