% The cheapest way to give four workers a job each.
:- use_module(library(clpfd)).

main :-
    Costs = [[9,2,7,8], [6,4,3,7], [5,8,1,8], [7,6,9,4]],
    maplist(element, Jobs, Costs, Paid), all_distinct(Jobs), sum(Paid, #=, Total),
    once(labeling([min(Total)], Jobs)), writeln(Total-Jobs).

:- initialization(main).
