% The Chinese remainder puzzle, and the monkey's coconuts.
:- use_module(library(clpfd)).

share(_, Pile, Left) :- Pile #= 5*Share + 1, Left #= 4*Share.

main :-
    X in 1..300, X mod 3 #= 2, X mod 5 #= 3, X rem 7 #= 2, findall(X, indomain(X), Xs), writeln(Xs),
    Pile in 1..4000, foldl(share, [a,b,c,d,e], Pile, Left), Left #= 5*_, once(indomain(Pile)), writeln(Pile).

:- initialization(main).
