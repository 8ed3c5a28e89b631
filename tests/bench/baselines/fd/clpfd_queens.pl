% library/clpfd_queens.pl for GNU Prolog's own solver.

top :-
    queens(8, Queens),
    findall(Queens, fd_labeling(Queens, [variable_method(ff)]), Solutions),
    sort(Solutions, [Least|_]),
    Least == [1, 5, 8, 6, 3, 7, 2, 4],
    length(Solutions, Count),
    Count =:= 92.

queens(N, Queens) :-
    length(Queens, N),
    fd_domain(Queens, 1, N),
    fd_all_different(Queens),
    diagonals(Queens).

diagonals([]).
diagonals([Queen|Queens]) :-
    off_diagonal(Queens, Queen, 1),
    diagonals(Queens).

off_diagonal([], _, _).
off_diagonal([Other|Queens], Queen, Distance) :-
    Queen #\= Other + Distance,
    Other #\= Queen + Distance,
    Further is Distance + 1,
    off_diagonal(Queens, Queen, Further).
