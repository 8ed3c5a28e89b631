% A trie of nested pairs, for completion.
insert([], t(_, Kids), t(true, Kids)).
insert([C|Cs], t(End, Kids0), t(End, Kids)) :-
    ( selectchk(C-Sub0, Kids0, Rest) -> true ; Sub0 = t(false, []), Rest = Kids0 ),
    insert(Cs, Sub0, Sub),
    keysort([C-Sub|Rest], Kids).

add(Word, T0, T) :- string_chars(Word, Cs), insert(Cs, T0, T).

word(t(true, _), []).
word(t(_, Kids), [C|Cs]) :- member(C-Sub, Kids), word(Sub, Cs).

complete(T, Prefix) :-
    string_chars(Prefix, Ps), append(Ps, _, Cs),
    findall(W, (word(T, Cs), string_chars(W, Cs)), Ws),
    format("~q -> ~q~n", [Prefix, Ws]).

main :-
    foldl(add, ["tea", "ten", "to", "inn", "in", "team"], t(false, []), T),
    maplist(complete(T), ["te", "in", "x", ""]).
:- initialization(main).
