% A little English, with agreement and parse trees.
s(s(NP, VP)) --> np(N, NP), vp(N, VP).
np(N, np(D, X)) --> det(N, D), noun(N, X).
np(sg, name(X)) --> [X], { memberchk(X, [john, mary]) }.
vp(N, vp(V)) --> verb(N, intransitive, V).
vp(N, vp(V, O)) --> verb(N, transitive, V), np(_, O).

det(_, det(the)) --> [the].
det(sg, det(a)) --> [a].
noun(sg, n(cat)) --> [cat].
noun(pl, n(cat)) --> [cats].
verb(sg, transitive, v(see)) --> [sees].
verb(pl, transitive, v(see)) --> [see].
verb(sg, intransitive, v(sleep)) --> [sleeps].
verb(pl, intransitive, v(sleep)) --> [sleep].

parse(Text) :-
    atomic_list_concat(Words, ' ', Text),
    ( phrase(s(T), Words) -> print(T) ; format("* ~w", [Text]) ), nl.

:- maplist(parse, ['the cats see mary', 'a cats sleep', 'john sleeps']).
:- findall(S, phrase(s(_), S), All), length(All, N), nth1(7, All, X), writeln(N-X).
:- s(_, [mary, sees, a, cat, today], Rest), writeln(Rest).
