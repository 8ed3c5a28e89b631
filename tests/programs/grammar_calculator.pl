% Arithmetic with precedence, straight from characters.
:- use_module(library(dcg/basics)).

expr(V) --> term(A), more_terms(A, V).
more_terms(A, V) --> "+", !, term(B), { C is A + B }, more_terms(C, V).
more_terms(A, V) --> "-", !, term(B), { C is A - B }, more_terms(C, V).
more_terms(V, V) --> [].

term(V) --> factor(A), more_factors(A, V).
more_factors(A, V) --> "*", !, factor(B), { C is A * B }, more_factors(C, V).
more_factors(A, V) --> "/", !, factor(B), { C is A / B }, more_factors(C, V).
more_factors(V, V) --> [].

factor(V) --> blanks, ( number(V) | "(", expr(V), ")" ), blanks.

calculate(Text) :-
    string_codes(Text, Codes),
    catch(( phrase(expr(V), Codes) -> true ; V = 'no parse' ), error(E, _), V = E),
    format("~s = ~w~n", [Text, V]).

:- maplist(calculate, ["1 + 2 * 3", "(1+2)*-3", "7/2", "8 / 2 - 1.5e1", "1/0", "2 +"]).
