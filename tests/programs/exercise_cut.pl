% What the cut does and does not prune.
a(1). a(2). a(3).

first(X) :- a(X), !.
pairs(X, Y) :- a(X), !, a(Y).
in_branch(X) :- ( a(X), X > 1, ! ; X = none ).
in_call(X) :- call((a(X), !)) ; X = after.
in_condition(X) :- ( a(X), ! -> true ; true ) ; X = after.
in_negation(X) :- a(X), \+ (a(Y), !, Y > 1).
soft(X) :- ( a(X) *-> true ; X = none ).
soft_else(X) :- ( a(4) *-> true ; X = none ).

max(X, Y, X) :- X >= Y, !.
max(_, Y, Y).

all(G) :- findall(G, G, Gs), writeq(Gs), nl.

:- all(first(_)), all(pairs(_, _)), all(in_branch(_)), all(in_call(_)).
:- all(in_condition(_)), all(in_negation(_)), all(soft(_)), all(soft_else(_)).
:- all(max(3, 1, _)), all(max(3, 1, 1)).
:- all(once(a(_))), all(ignore(a(7))), all(not(a(7))).
