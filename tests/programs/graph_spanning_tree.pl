% Kruskal's algorithm, with logic variables for union-find.
edge(a, b, 7). edge(a, d, 5). edge(b, c, 8). edge(b, d, 9). edge(b, e, 7). edge(c, e, 5).
edge(d, e, 15). edge(d, f, 6). edge(e, f, 8). edge(e, g, 9). edge(f, g, 11).

node(N) :- edge(N, _, _) ; edge(_, N, _).

joins(Sets, edge(A, B, _)) :-
    get_assoc(A, Sets, X), get_assoc(B, Sets, Y),
    X \== Y, X = Y.

main :-
    setof(N, node(N), Nodes),
    pairs_keys(Pairs, Nodes), list_to_assoc(Pairs, Sets),
    findall(edge(A, B, W), edge(A, B, W), Edges),
    sort(3, @=<, Edges, ByWeight),
    include(joins(Sets), ByWeight, Tree),
    maplist(writeln, Tree),
    maplist(arg(3), Tree, Ws), sum_list(Ws, Total), writeln(total = Total),
    term_variables(Sets, Components), length(Components, Count), writeln(components = Count).
:- initialization(main).
