% Sequences with two changes of direction, counted by an automaton.
:- use_module(library(clpfd)).

signature([_], []).
signature([A,B|Xs], [S|Ss]) :- S #<==> A #< B, A #\= B, signature([B|Xs], Ss).

main :-
    length(Xs, 4), Xs ins 1..3, signature(Xs, Ss),
    automaton(_, _, Ss, [source(start), sink(up), sink(down)],
              [arc(start,1,up), arc(start,0,down), arc(up,1,up), arc(down,0,down), arc(up,0,down,[C+1]), arc(down,1,up,[C+1])],
              [C], [0], [2]),
    findall(Xs, label(Xs), All), writeln(All).

:- initialization(main).
