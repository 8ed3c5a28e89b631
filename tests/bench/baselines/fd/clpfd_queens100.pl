% library/clpfd_queens100.pl for GNU Prolog's own solver.

top :-
    length(Queens, 100),
    fd_domain(Queens, 1, 100),
    safe(Queens),
    fd_labeling(Queens, [variable_method(ff)]),
    !.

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
