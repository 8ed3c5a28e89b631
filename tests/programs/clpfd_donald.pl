% DONALD + GERALD = ROBERT, a column at a time.
:- use_module(library(clpfd)).

column(A, B, Sum, In, Out) :- Out in 0..1, A + B + In #= Sum + 10*Out.

main :-
    Vars = [D,O,N,A,L,G,E,R,B,T], Vars ins 0..9, all_different(Vars), D #> 0, G #> 0,
    foldl(column, [D,L,A,N,O,D], [D,L,A,R,E,G], [T,R,E,B,O,R], 0, 0),
    forall(labeling([ff], Vars), (print(Vars), nl)).

:- initialization(main).
