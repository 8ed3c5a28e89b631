% Truth tables for expressions written with operators.
:- op(900, fy, not).
:- op(910, yfx, and).
:- op(920, yfx, or).
:- op(930, xfy, implies).

value(true, true).
value(false, false).
value(not A, V) :- value(A, X), ( X == true -> V = false ; V = true ).
value(A and B, V) :- value(A, X), ( X == true -> value(B, V) ; V = false ).
value(A or B, V) :- value(not (not A and not B), V).
value(A implies B, V) :- value(not A or B, V).

bool(true).
bool(false).

truth_table(E) :-
    \+ \+ (numbervars(E, 0, _), print(E), nl),
    term_variables(E, Vs),
    forall(maplist(bool, Vs),
           ( value(E, V), forall(member(X, Vs), format("~w\t", X)), writeln(V) )).

:- truth_table(A and (A or not _B)).
:- truth_table((A implies B) and (B implies C) implies A implies C).
