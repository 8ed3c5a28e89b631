% Which buttons put out a 3 by 3 board.
:- use_module(library(clpfd)).

toggled(Buttons, Near) :- foldl(flip(Buttons), Near, 0, Parity), Parity #= 1.
flip(Buttons, Index, Parity, Parity xor Button) :- nth1(Index, Buttons, Button).

main :-
    length(Buttons, 9), Buttons ins 0..1,
    maplist(toggled(Buttons), [[1,2,4], [1,2,3,5], [2,3,6], [1,4,5,7], [2,4,5,6,8], [3,5,6,9], [4,7,8], [5,7,8,9], [6,8,9]]),
    forall(label(Buttons), writeln(Buttons)).

:- initialization(main).
