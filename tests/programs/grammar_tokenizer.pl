% A tokenizer built on code_type/2.
tokens(Ts) --> [C], { code_type(C, space) }, !, tokens(Ts).
tokens([T|Ts]) --> token(T), !, tokens(Ts).
tokens([]) --> [].

token(T) --> [C], { code_type(C, csymf) }, many(csym, Cs), { atom_codes(A, [C|Cs]), word(A, T) }.
token(int(N)) --> many(digit, [D|Ds]), { number_codes(N, [D|Ds]) }.
token(:=) --> ":=".
token(=<) --> "<=".
token(P) --> [C], { code_type(C, punct), char_code(P, C) }.

many(Type, [C|Cs]) --> [C], { code_type(C, Type) }, !, many(Type, Cs).
many(_, []) --> [].

word(A, A) :- memberchk(A, [if, then, else, while, do]), !.
word(A, id(A)).

main :-
    atom_codes('while (X_1 <= 010) do { y := y*2, z[1] | !ok; }.', Codes),
    phrase(tokens(Ts), Codes),
    writeq(Ts), nl, write(Ts), nl.
:- initialization(main).
