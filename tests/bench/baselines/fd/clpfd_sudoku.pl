% library/clpfd_sudoku.pl for GNU Prolog's own solver, which has only the weaker all_different.

top :-
    puzzle(Grid),
    findall(Grid, sudoku(Grid), Solutions),
    answer(Answer),
    Solutions == [Answer].

sudoku(Rows) :-
    concatenation(Rows, Cells),
    fd_domain(Cells, 1, 9),
    transpose(Rows, Columns),
    boxes(Rows, Boxes),
    concatenation([Rows, Columns, Boxes], Units),
    maplist(fd_all_different, Units),
    fd_labeling(Cells, [variable_method(ff)]).

boxes(Rows, Boxes) :-
    maplist(triples, Rows, SplitRows),
    transpose(SplitRows, Stacks),
    concatenation(Stacks, Segments),
    triples(Segments, Groups),
    maplist(concatenation, Groups, Boxes).

triples([], []).
triples([A, B, C|Xs], [[A, B, C]|Triples]) :-
    triples(Xs, Triples).

concatenation([], []).
concatenation([List|Lists], Items) :-
    append(List, Rest, Items),
    concatenation(Lists, Rest).

transpose([[]|_], []) :- !.
transpose(Rows, [Column|Columns]) :-
    maplist(first_and_rest, Rows, Column, Rests),
    transpose(Rests, Columns).

first_and_rest([First|Rest], First, Rest).

puzzle([ [6, 5, _, _, 2, _, _, _, _],
         [_, _, _, _, _, 7, 2, _, 9],
         [_, _, _, 9, 4, _, _, _, _],
         [_, 4, _, _, _, 9, _, 3, _],
         [5, 3, _, 7, _, _, _, _, 8],
         [_, _, 2, _, 6, _, _, _, _],
         [7, _, 4, _, _, _, _, _, 5],
         [_, _, _, 8, _, _, _, _, _],
         [_, 9, 5, _, _, _, 8, _, _]
       ]).

answer([ [6, 5, 9, 1, 2, 3, 7, 8, 4],
         [4, 1, 3, 5, 8, 7, 2, 6, 9],
         [8, 2, 7, 9, 4, 6, 1, 5, 3],
         [1, 4, 8, 2, 5, 9, 6, 3, 7],
         [5, 3, 6, 7, 1, 4, 9, 2, 8],
         [9, 7, 2, 3, 6, 8, 5, 4, 1],
         [7, 8, 4, 6, 9, 2, 3, 1, 5],
         [3, 6, 1, 8, 7, 5, 4, 9, 2],
         [2, 9, 5, 4, 3, 1, 8, 7, 6]
       ]).
