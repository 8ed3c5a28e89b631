% A text adventure that keeps its world in the database.
:- dynamic i_am_at/1, at/2, holding/1.

i_am_at(hall).
at(key, kitchen).
at(gold, vault).

path(hall, n, kitchen).
path(kitchen, s, hall).
path(hall, d, vault) :- holding(key).
path(hall, d, _) :- \+ holding(key), writeln('The trapdoor is locked.'), fail.

go(Way) :- i_am_at(Here), path(Here, Way, There), !, retract(i_am_at(Here)), assert(i_am_at(There)), look.
go(_) :- writeln('You can''t go that way.').

take(X) :- holding(X), !, writeln('You\'re already holding it!').
take(X) :- i_am_at(P), retract(at(X, P)), !, assertz(holding(X)), writeln('OK.').
take(_) :- writeln("I don't see it here.").

look :- i_am_at(P), format("You are in the ~w.~n", [P]), at(X, P), format("There is a ~w.~n", [X]), fail.
look.

:- forall(member(C, [look, go(d), go(n), take(gold), take(key), take(key), go(s), go(d), take(gold)]), C).
:- listing(at), listing(holding).
