% A JSON parser and printer.
:- use_module(library(dcg/basics)).
:- use_module(library(dcg/high_order)).

value(V) --> blanks, bare(V), blanks.
bare(object(Ps)) --> "{", sequence(pair, `,`, Ps), blanks, "}".
bare(Vs) --> "[", sequence(value, `,`, Vs), blanks, "]".
bare(S) --> text(S).
bare(N) --> number(N).
bare(@(true)) --> "true".
bare(@(null)) --> "null".
pair(K-V) --> blanks, text(S), { atom_string(K, S) }, blanks, ":", value(V).

text(S) --> "\"", characters(Cs), "\"", !, { string_codes(S, Cs) }.
characters([0'\n|Cs]) --> "\\n", !, characters(Cs).
characters([C|Cs]) --> "\\", !, [C], characters(Cs).
characters([C|Cs]) --> [C], { C \== 0'" }, !, characters(Cs).
characters([]) --> [].

main :-
    phrase(value(V), `{"name": "A \\"b\\"\\n", "Tags": [1, -2.5, true, []], "x": {"y": null}}`),
    writeq(V), nl, write(V), nl,
    V = object(Ps), pairs_keys(Ps, Keys), writeq(Keys), nl.
:- initialization(main).
