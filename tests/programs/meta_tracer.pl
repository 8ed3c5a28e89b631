% A four-port tracer for static code.
app([], L, L).
app([H|T], L, [H|R]) :- app(T, L, R).

ends_with(L, X) :- app(_, [X], L).

port(Name, Depth, G) :-
    copy_term(G, Copy), numbervars(Copy, 0, _),
    format("~*c~w: ~p~n", [Depth, 32, Name, Copy]).

solve(true, _) :- !.
solve((A, B), D) :- !, solve(A, D), solve(B, D).
solve(G, D) :-
    ( port(call, D, G) ; port(fail, D, G), fail ),
    D1 is D + 1, clause(G, Body), solve(Body, D1),
    ( port(exit, D, G) ; port(redo, D, G), fail ).

main :-
    forall(solve(ends_with([a, b], X), 0), writeln(answer(X))),
    findall(N/A, (member(N, [app, ends_with, absent]), current_predicate(N/A)), Defined),
    writeln(Defined).
:- initialization(main).
