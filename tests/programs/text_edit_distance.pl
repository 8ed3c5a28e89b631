% Levenshtein distance a row at a time, for spelling suggestions.
distance(A, B, D) :-
    atom_chars(A, As), atom_chars(B, Bs),
    length(Bs, N), numlist(0, N, Row0),
    foldl(next_row(Bs), As, Row0, Row),
    last(Row, D).

next_row(Bs, A, [P|Ps], [Q|Qs]) :- Q is P + 1, cells(Bs, A, P, Ps, Q, Qs).

cells([], _, _, [], _, []).
cells([B|Bs], A, Diagonal, [Up|Ups], Left, [C|Cs]) :-
    ( A == B -> Cost = 0 ; Cost = 1 ),
    min_list([Diagonal + Cost, Up + 1, Left + 1], C),
    cells(Bs, A, Up, Ups, C, Cs).

suggest(Typo) :-
    setof(D-W, (member(W, [kitten, sitting, mitten, kitchen, written]), distance(Typo, W, D)), Ranked),
    format("~w: ~w~n", [Typo, Ranked]).

:- suggest(kiten), suggest(smitten), suggest('').
