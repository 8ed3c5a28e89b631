% Text beyond ASCII.
capital(österreich, 'Wien').
capital('Ελλάδα', 'Αθήνα').
capital(日本, 東京).
capital('Côte d''Ivoire', "Yamoussoukro").

describe(C) :-
    findall(T, (member(T, [alpha, digit, upper, lower, space, punct]), char_type(C, T)), Ts),
    char_code(C, Code),
    format("~q U+~|~`0t~16R~4+ ~w~n", [C, Code, Ts]).

main :-
    forall(capital(Country, City),
           ( atom_length(Country, N), upcase_atom(Country, Upper),
             format("~q~t~20|~q~t~36|~d ~w~n", [Country, City, N, Upper]) )),
    maplist(describe, [é, 'Ж', '7', '\u00e5']),
    string_chars("añb😀", Cs), reverse(Cs, Rs), string_chars(R, Rs), print(R), nl,
    sub_atom(naïveté, 2, 3, After, Sub), print(Sub-After), nl,
    msort([z, é, a, 'Z'], Sorted), print(Sorted), nl.
:- initialization(main).
