% A sudoku that all_distinct/1 solves without search.
:- use_module(library(clpfd)).

blocks([], [], []).
blocks([A,B,C|Xs], [D,E,F|Ys], [G,H,I|Zs]) :- all_distinct([A,B,C,D,E,F,G,H,I]), blocks(Xs, Ys, Zs).

main :-
    Rows = [[5,3,_,_,7,_,_,_,_], [6,_,_,1,9,5,_,_,_], [_,9,8,_,_,_,_,6,_],
            [8,_,_,_,6,_,_,_,3], [4,_,_,8,_,3,_,_,1], [7,_,_,_,2,_,_,_,6],
            [_,6,_,_,_,_,2,8,_], [_,_,_,4,1,9,_,_,5], [_,_,_,_,8,_,_,7,9]],
    append(Rows, Cells), Cells ins 1..9,
    maplist(all_distinct, Rows), transpose(Rows, Columns), maplist(all_distinct, Columns),
    Rows = [A,B,C,D,E,F,G,H,I], blocks(A, B, C), blocks(D, E, F), blocks(G, H, I),
    maplist(writeln, Rows).

:- initialization(main).
