% Nested groups with a cycle, and denials that override grants.

:- table member_of/2, granted/2, denied/2, may/2.

in(ann, developers). in(bob, support). in(cyd, contractors). in(dee, auditors).
in(developers, staff). in(support, staff). in(contractors, developers).
in(staff, everyone). in(everyone, staff).

grant(staff, read). grant(developers, commit). grant(support, refund). grant(auditors, read).
deny(contractors, read).

member_of(X, G) :- member_of(X, H), in(H, G).
member_of(X, G) :- in(X, G).

granted(User, Right) :- member_of(User, G), grant(G, Right).
denied(User, Right) :- member_of(User, G), deny(G, Right).
may(User, Right) :- granted(User, Right), tnot(denied(User, Right)).

report(User) :-
    findall(G, member_of(User, G), Groups0), sort(Groups0, Groups),
    findall(R, may(User, R), Rights0), sort(Rights0, Rights),
    format("~w is in ~w and may ~w~n", [User, Groups, Rights]).

:- forall(member(User, [ann, bob, cyd, dee, eve]), report(User)).
:- setof(G, member_of(G, G), Cyclic), format("groups that contain themselves: ~w~n", [Cyclic]).
