% A ripple-carry adder of gates, run backward.
:- use_module(library(clpfd)).

full_adder(A, B, Sum, In, Out) :- Half #<==> A #\ B, Sum #<==> Half #\ In, Out #<==> A #/\ B #\/ Half #/\ In.

main :-
    foldl(full_adder, As, Bs, [1,0,1], 0, 0), append(As, Bs, Bits),
    forall(label(Bits), writeln(As+Bs)).

:- initialization(main).
