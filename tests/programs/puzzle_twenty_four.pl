% Making 24 from four numbers.
tree([N], N).
tree(Ns, E) :-
    append([A|As], [B|Bs], Ns),
    tree([A|As], L), tree([B|Bs], R),
    member(Op, [+, -, *, /]),
    E =.. [Op, L, R].

makes(Ns, Target, E) :-
    permutation(Ns, P), tree(P, E),
    catch(V is E, error(evaluation_error(_), _), fail),
    abs(V - Target) < 1.0e-9.

report(Ns) :-
    (   setof(E, makes(Ns, 24, E), Es)
    ->  length(Es, N), last(Es, Last), Es = [First|_],
        format("~w: ~d ways, from ~w to ~w~n", [Ns, N, First, Last])
    ;   format("~w: impossible~n", [Ns])
    ).

:- maplist(report, [[3,3,8,8], [1,5,5,5], [4,7,8,8], [1,1,1,1]]).
