% How many towers can be seen along each line.
:- use_module(library(clpfd)).

seen(Count, [First|Towers]) :- foldl(taller, Towers, Flags, First, _), sum([1|Flags], #=, Count).
taller(Tower, Flag, Highest, Next) :- Flag #<==> Tower #> Highest, Next #= max(Tower, Highest).

main :-
    length(Rows, 4), maplist(same_length(Rows), Rows), append(Rows, Vars), Vars ins 1..4,
    transpose(Rows, Columns), maplist(all_different, Rows), maplist(all_different, Columns),
    maplist(seen, [4,2,2,1], Rows), maplist(seen, [4,2,2,1], Columns), forall(label(Vars), writeln(Rows)).

:- initialization(main).
