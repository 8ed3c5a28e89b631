% The fewest coins for several amounts.
:- use_module(library(clpfd)).

change(Amount, Counts) :-
    length(Counts, 4), Counts ins 0..sup, scalar_product([25,12,5,1], Counts, #=, Amount),
    sum(Counts, #=, Total), once(labeling([min(Total)], Counts)).

main :- forall(member(Amount, [16, 29, 41]), (change(Amount, Counts), writeln(Amount-Counts))).

:- initialization(main).
