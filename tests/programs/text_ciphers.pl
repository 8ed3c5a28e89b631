% Caesar's and Vigenere's ciphers.
shift(K, C, D) :-
    (   code_type(C, upper) -> D is 0'A + (C - 0'A + K) mod 26
    ;   code_type(C, lower) -> D is 0'a + (C - 0'a + K) mod 26
    ;   D = C
    ).

caesar(K, In, Out) :- string_codes(In, Cs), maplist(shift(K), Cs, Ds), string_codes(Out, Ds).

vigenere(_, _, [], []).
vigenere(Sign, [K|Ks], [C|Cs], [D|Ds]) :-
    By is Sign * (K - "a"), shift(By, C, D),
    append(Ks, [K], Rotated), vigenere(Sign, Rotated, Cs, Ds).

main :-
    caesar(3, "Hello, World! xyz", S), print(S), nl,
    between(1, 25, K), caesar(-K, S, Guess), sub_string(Guess, _, _, _, "World"), !,
    format("key ~d: ~s~n", [K, Guess]),
    vigenere(1, `lemon`, `attackatdawn`, E), vigenere(-1, `lemon`, E, P),
    format("~s ~s~n", [E, P]).
:- initialization(main).
