% Searching and replacing with sub_atom/5.
replace(Old, New, In, Out) :-
    sub_atom(In, B, _, A, Old), !,
    sub_atom(In, 0, B, _, Front), sub_atom(In, _, A, 0, Back),
    replace(Old, New, Back, Rest),
    atomic_list_concat([Front, New, Rest], Out).
replace(_, _, Text, Text).

expand(Key=Value, In, Out) :- format(atom(Slot), "{~w}", [Key]), replace(Slot, Value, In, Out).

common_prefix(A, B, P) :-
    aggregate_all(max(L, S), (sub_atom(A, 0, L, _, S), sub_atom(B, 0, L, _, S)), max(_, P)).

main :-
    foldl(expand, [name='Ann', n=3], 'Dear {name}, you have {n} letters, {name}.', T), writeln(T),
    findall(B, sub_atom(banana, B, _, _, ana), Bs), writeln(Bs),
    findall(S, sub_atom(hello, _, 2, _, S), Bigrams), writeln(Bigrams),
    findall(X+Y, atom_concat(X, Y, abc), Splits), writeq(Splits), nl,
    common_prefix(interstellar, internet, P), writeln(P),
    atomic_list_concat(Parts, ' ', 'a b c'), atomic_list_concat(Parts, '_', Snake), writeln(Snake).
:- initialization(main).
