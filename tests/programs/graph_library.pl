% Dependencies with library(ugraphs).
:- use_module(library(ugraphs)).

needs(app, [ui, db]).
needs(ui, [core]).
needs(db, [core, log]).
needs(core, [log]).

main :-
    findall(D-P, (needs(P, Ds), member(D, Ds)), Edges),
    vertices_edges_to_ugraph([], Edges, G), writeln(G),
    top_sort(G, Order), writeln(Order),
    transitive_closure(G, C), writeln(C),
    transpose_ugraph(G, T), neighbours(db, T, Ns), writeln(Ns),
    reachable(core, G, R), writeln(R),
    del_vertices(G, [core], Smaller), edges(Smaller, Es), writeln(Es),
    add_edges(G, [app-log], Cyclic),
    ( top_sort(Cyclic, _) -> writeln(acyclic) ; writeln(cyclic) ),
    vertices(G, Vs), writeln(Vs).
:- initialization(main).
