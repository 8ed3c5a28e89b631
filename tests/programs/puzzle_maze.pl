% The shortest way through a maze that is given as text.
maze(["#########",
      "#S..#...#",
      "#.#.#.#.#",
      "#.#...#E#",
      "#########"]).

at(R-C, Char) :- maze(Rows), nth0(R, Rows, Row), sub_atom(Row, C, 1, _, Char).

step(R-C, R1-C1) :-
    member(DR-DC, [0-1, 1-0, 0-(-1), -1-0]),
    R1 is R + DR, C1 is C + DC, at(R1-C1, Char), Char \== (#).

walk([P|Ps], [P|Ps]) :- at(P, 'E').
walk([P|Ps], Path) :- step(P, Q), \+ memberchk(Q, Ps), walk([Q, P|Ps], Path).

main :-
    at(Start, 'S'),
    aggregate_all(min(L, P), (walk([Start], P), length(P, L)), min(Length, Path)),
    writeln(Length),
    forall(bagof(Out, C^Ch^(at(R-C, Ch), (memberchk(R-C, Path) -> Out = (*) ; Out = Ch)), Chars),
           (string_chars(S, Chars), writeln(S))).
:- initialization(main).
