% A nonogram, with an automaton for each line.
:- use_module(library(clpfd)).

line(Runs, Cells) :- phrase(arcs(Runs, 0, End), Arcs), automaton(Cells, [source(0), sink(End)], Arcs).

arcs([Run|Runs], From, End) -->
    [arc(From,0,From)], ones(Run, From, To),
    ( { Runs == [] } -> [arc(To,0,To)], { End = To } ; { Next is To + 1 }, [arc(To,0,Next)], arcs(Runs, Next, End) ).
ones(0, State, State) --> !.
ones(N, From, To) --> { M is N - 1, Next is From + 1 }, [arc(From,1,Next)], ones(M, Next, To).

main :-
    length(Rows, 5), maplist(same_length(Rows), Rows), transpose(Rows, Columns),
    maplist(line, [[1,1],[5],[5],[3],[1]], Rows), maplist(line, [[2],[4],[4],[4],[2]], Columns),
    append(Rows, Cells), label(Cells), maplist(writeln, Rows).

:- initialization(main).
