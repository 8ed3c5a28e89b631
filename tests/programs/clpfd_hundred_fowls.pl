% A hundred birds for a hundred coins.
:- use_module(library(clpfd)).

main :-
    Birds = [Cocks,Hens,Chicks], Birds ins 0..100, sum(Birds, #=, 100),
    Chicks mod 3 #= 0, 5*Cocks + 3*Hens + Chicks // 3 #= 100, forall(label(Birds), writeln(Birds)).

:- initialization(main).
