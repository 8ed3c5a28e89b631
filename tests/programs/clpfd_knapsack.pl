% A bounded knapsack, best loads first.
:- use_module(library(clpfd)).

main :-
    Counts = [_,_,_,_], Counts ins 0..3,
    scalar_product([4,3,2,5], Counts, #=<, 13), scalar_product([15,10,7,17], Counts, #=, Profit),
    forall(limit(4, labeling([max(Profit)], Counts)), writeln(Profit-Counts)).

:- initialization(main).
