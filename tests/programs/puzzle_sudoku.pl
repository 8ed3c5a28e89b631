% Sudoku by plain backtracking, the most constrained cell first.
puzzle("53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79").

cell(Char, cell(R, C, B, V), I, J) :-
    J is I + 1, R is I // 9, C is I mod 9, B is R // 3 * 3 + C // 3,
    ( char_type(Char, digit(W)) -> V = W ; true ).

candidates(Cells, cell(R, C, B, _), Vs) :-
    findall(V, (member(cell(R1, C1, B1, V), Cells), nonvar(V), (R1 == R ; C1 == C ; B1 == B)), Used),
    subtract([1,2,3,4,5,6,7,8,9], Used, Vs).

open_cell(cell(_, _, _, V)) :- var(V).
freedom(Cells, Cell, N) :- candidates(Cells, Cell, Vs), length(Vs, N).

solve(Cells) :-
    include(open_cell, Cells, Open),
    (   Open == []
    ->  true
    ;   map_list_to_pairs(freedom(Cells), Open, Pairs), keysort(Pairs, [_-Best|_]),
        candidates(Cells, Best, Vs), arg(4, Best, V), member(V, Vs),
        solve(Cells)
    ).

main :-
    puzzle(S), string_chars(S, Chars), foldl(cell, Chars, Cells, 0, _), solve(Cells),
    forall(bagof(V, C^B^member(cell(_R, C, B, V), Cells), Row), format("~w~w~w ~w~w~w ~w~w~w~n", Row)).
:- initialization(main).
