% Colouring the map of Australia.
borders(wa, [nt, sa]).
borders(nt, [sa, q]).
borders(sa, [q, nsw, v]).
borders(q, [nsw]).
borders(nsw, [v]).

adjacent(A, B) :- borders(A, L), member(B, L) ; borders(B, L), member(A, L).

colour([], _, Done, Done).
colour([R|Rs], Colours, Done, Map) :-
    member(C, Colours),
    forall(adjacent(R, N), \+ memberchk(N=C, Done)),
    colour(Rs, Colours, [R=C|Done], Map).

main :-
    setof(R, N^adjacent(R, N), Regions),
    append(Colours, _, [red, green, blue, yellow]),
    colour([t|Regions], Colours, [], Map), !,
    writeln(Map),
    aggregate_all(count, colour([t|Regions], Colours, [], _), Count),
    format("~w colourings with ~w~n", [Count, Colours]).
:- initialization(main).
