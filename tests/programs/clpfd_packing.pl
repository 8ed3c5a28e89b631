% Rectangles that fill a 5 by 4 box.
:- use_module(library(clpfd)).

inside(r(X,W,Y,H), [X,Y]) :- [X,Y] ins 0..5, X + W #=< 5, Y + H #=< 4.

main :-
    Rectangles = [r(_,3,_,3), r(_,2,_,2), r(_,2,_,2), r(_,3,_,1)],
    maplist(inside, Rectangles, Corners), disjoint2(Rectangles), append(Corners, Vars),
    forall(label(Vars), writeln(Corners)).

:- initialization(main).
