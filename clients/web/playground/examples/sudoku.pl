% Declare the constraints; the CLP(FD) solver finds the solution.
:- use_module(library(clpfd)).

sudoku(Rows) :-
    append(Rows, Cells),
    Cells ins 1..9,
    transpose(Rows, Columns),
    boxes(Rows, Boxes),
    append([Rows, Columns, Boxes], Groups),
    maplist(all_distinct, Groups),
    labeling([ff], Cells).

boxes([], []).
boxes([[], [], [] | Rows], Boxes) :-
    boxes(Rows, Boxes).
boxes([[A,B,C|Top], [D,E,F|Middle], [G,H,I|Bottom] | Rows],
      [[A,B,C,D,E,F,G,H,I] | Boxes]) :-
    boxes([Top, Middle, Bottom | Rows], Boxes).

puzzle([[5,3,_, _,7,_, _,_,_],
        [6,_,_, 1,9,5, _,_,_],
        [_,9,8, _,_,_, _,6,_],

        [8,_,_, _,6,_, _,_,3],
        [4,_,_, 8,_,3, _,_,1],
        [7,_,_, _,2,_, _,_,6],

        [_,6,_, _,_,_, 2,8,_],
        [_,_,_, 4,1,9, _,_,5],
        [_,_,_, _,8,_, _,7,9]]).
