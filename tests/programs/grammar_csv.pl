% Comma-separated values with quoted fields.
:- use_module(library(dcg/basics)).

rows([]) --> eos, !.
rows([R|Rs]) --> fields(R), ( "\n" -> [] ; eos ), rows(Rs).

fields([F|Fs]) --> field(F), ( "," -> fields(Fs) ; { Fs = [] } ).

field(F) --> "\"", !, quoted(Cs), { atom_codes(F, Cs) }.
field(F) --> string_without(",\n", Cs), { name(F, Cs) }.

quoted([0'"|Cs]) --> "\"\"", !, quoted(Cs).
quoted([]) --> "\"", !.
quoted([C|Cs]) --> [C], quoted(Cs).

main :-
    Text = `name,qty,price\n"Bolt, ""big""",12,0.25\nNut,100,0.1\n,0,3`,
    phrase(rows([Header|Rows]), Text),
    forall(member(R, Rows), (pairs_keys_values(Ps, Header, R), writeq(Ps), nl)),
    aggregate_all(sum(Q * P), member([_, Q, P], Rows), Total),
    format("total ~2f~n", [Total]).
:- initialization(main).
