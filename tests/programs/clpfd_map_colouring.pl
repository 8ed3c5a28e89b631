% Colouring the states of Australia.
:- use_module(library(clpfd)).

main :-
    States = [WA,NT,SA,Q,NSW,V,_T], States ins 1..3,
    maplist(#\=(SA), [WA,NT,Q,NSW,V]), WA #\= NT, NT #\= Q, Q #\= NSW, NSW #\= V,
    aggregate_all(count, label(States), Count), writeln(Count),
    once(labeling([ffc], States)), writeln(States).

:- initialization(main).
