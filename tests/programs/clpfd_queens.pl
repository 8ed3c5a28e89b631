% The first placement of eight queens under each labeling strategy.
:- use_module(library(clpfd)).

safe([]).
safe([Q|Qs]) :- foldl(no_attack(Q), Qs, 1, _), safe(Qs).
no_attack(Q0, Q, D, Next) :- Q0 #\= Q, abs(Q0 - Q) #\= D, Next #= D + 1.

main :-
    length(Qs, 8), Qs ins 1..8, safe(Qs),
    forall(member(Options, [[], [ff], [ffc], [min], [max], [down], [ff,bisect], [ff,enum,down], [max,bisect,down]]),
           (once(labeling(Options, Qs)), print(Options-Qs), nl)).

:- initialization(main).
