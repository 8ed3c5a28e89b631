% 1 to 8 in two halves with equal sums, and equal sums of squares.
:- use_module(library(clpfd)).

square(X, Y) :- Y #= X*X.

main :-
    As = [1,_,_,_], length(Bs, 4), append(As, Bs, All), All ins 1..8, all_different(All),
    chain(As, #<), chain(Bs, #<), sum(As, #=, Sum), sum(Bs, #=, Sum),
    maplist(square, As, Xs), maplist(square, Bs, Ys), sum(Xs, #=, Squares), sum(Ys, #=, Squares),
    forall(label(All), writeln(As-Bs)).

:- initialization(main).
