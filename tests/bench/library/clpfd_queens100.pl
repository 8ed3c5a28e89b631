% The first solution of the 100-queens problem with CLP(FD).
% Exercises posting, and disequalities on domains of more than one word.

:- use_module(library(clpfd)).

top :-
    length(Queens, 100),
    Queens ins 1..100,
    safe(Queens),
    labeling([ff], Queens),
    !,
    Queens = [1, 3, 5|_].

safe([]).
safe([Queen|Queens]) :-
    no_attack(Queens, Queen, 1),
    safe(Queens).

no_attack([], _, _).
no_attack([Other|Queens], Queen, Distance) :-
    Queen #\= Other,
    Queen #\= Other + Distance,
    Other #\= Queen + Distance,
    Further is Distance + 1,
    no_attack(Queens, Queen, Further).
