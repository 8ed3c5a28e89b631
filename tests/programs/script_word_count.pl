% wc, a character at a time.
count(In, Counts0, Counts) :-
    get_char(In, C),
    (   C == end_of_file
    ->  Counts = Counts0
    ;   peek_char(In, Next), update(C, Next, Counts0, Counts1), count(In, Counts1, Counts)
    ).

gap(end_of_file) :- !.
gap(C) :- char_type(C, space).

update(C, Next, c(L0, W0, N0), c(L, W, N)) :-
    N is N0 + 1,
    ( C == '\n' -> L is L0 + 1 ; L = L0 ),
    ( \+ gap(C), gap(Next) -> W is W0 + 1 ; W = W0 ).

main :-
    prompt(_, ''), current_input(In),
    count(In, c(0, 0, 0), c(L, W, N)),
    format("~t~d~4|~t~d~8|~t~d~12|~n", [L, W, N]).
:- initialization(main, main).
