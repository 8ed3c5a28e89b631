% Cycles and strongly connected components, marking nodes in the database.
:- dynamic visited/1.

arc(1, 2). arc(2, 3). arc(3, 1). arc(3, 4). arc(4, 5). arc(5, 4). arc(6, 5). arc(6, 7).

visit(N) :- visited(N), !.
visit(N) :- assertz(visited(N)), forall(arc(N, M), visit(M)).

reaches(A, Ns) :- retractall(visited(_)), visit(A), setof(N, visited(N), Ns).

component(A, C) :- reaches(A, Ns), include([B]>>(reaches(B, Back), memberchk(A, Back)), Ns, C).

cycle(Start, [At|Seen], Cycle) :-
    arc(At, Next),
    (   Next == Start -> reverse([At|Seen], Cycle)
    ;   Next > Start, \+ memberchk(Next, Seen), cycle(Start, [Next, At|Seen], Cycle)
    ).

:- setof(C, N^(between(1, 7, N), component(N, C)), Cs), writeln(Cs).
:- forall((between(1, 7, N), cycle(N, [N], C)), writeln(cycle(C))).
