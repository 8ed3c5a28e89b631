% Filling and centring a paragraph.
fill([], Line, _, [Line]).
fill([W|Ws], Line, Width, Lines) :-
    atomics_to_string([Line, W], Longer),
    (   string_length(Longer, N), N =< Width
    ->  fill(Ws, Longer, Width, Lines)
    ;   Lines = [Line|Rest], fill(Ws, W, Width, Rest)
    ).

atomics_to_string(Parts, S) :- atomic_list_concat(Parts, ' ', A), atom_string(A, S).

capitalise(W, C) :-
    sub_string(W, 0, 1, After, First), sub_string(W, 1, After, 0, Rest),
    string_upper(First, Upper), string_concat(Upper, Rest, C).

main :-
    normalize_space(string(T), "  the quick   brown fox jumps over the lazy dog and \c
                                 keeps running through the forest "),
    split_string(T, " ", "", Words), maplist(capitalise, Words, [W|Ws]),
    fill(Ws, W, 22, Lines),
    forall(member(L, Lines), format("|~t~s~t~*||~n", [L, 26])).
:- initialization(main).
