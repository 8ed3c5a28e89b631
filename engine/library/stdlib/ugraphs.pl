% A graph is an ordered list of Vertex-Neighbours, where Neighbours is an ordered set.

%! vertices_edges_to_ugraph(+Vertices, +Edges, -Graph): From vertices and From-To edges, whose ends are vertices too.
vertices_edges_to_ugraph(Vertices, Edges, Graph) :-
    must_be_list(Vertices),
    sort(Edges, Sorted),
    pairs_keys_values(Sorted, Sources, Targets),
    append([Vertices, Sources, Targets], All),
    sort(All, Set),
    attach_edges(Set, Sorted, Graph).

attach_edges([], _, []).
attach_edges([Vertex|Vertices], Edges, [Vertex-Neighbours|Graph]) :-
    values_of_run(Edges, Vertex, Neighbours, Rest),
    attach_edges(Vertices, Rest, Graph).

%! vertices(+Graph, -Vertices): The vertices, in order.
vertices(Graph, Vertices) :- pairs_keys(Graph, Vertices).

%! edges(+Graph, -Edges): The From-To edges, in order.
edges(Graph, Edges) :- foldl(system:edges_from, Graph, Edges, []).

edges_from(Vertex-Neighbours, Edges, Rest) :- foldl(system:edge_from(Vertex), Neighbours, Edges, Rest).

edge_from(From, To, [From-To|Rest], Rest).

%! add_vertices(+Graph0, +Vertices, -Graph): Adds vertices.
add_vertices(Graph0, Vertices, Graph) :-
    vertices_edges_to_ugraph(Vertices, [], Added),
    ugraph_union(Graph0, Added, Graph).

%! add_edges(+Graph0, +Edges, -Graph): Adds edges, and their ends.
add_edges(Graph0, Edges, Graph) :-
    vertices_edges_to_ugraph([], Edges, Added),
    ugraph_union(Graph0, Added, Graph).

%! del_vertices(+Graph0, +Vertices, -Graph): Removes vertices, and the edges that touch them.
del_vertices(Graph0, Vertices, Graph) :-
    must_be_list(Graph0),
    sort(Vertices, Unwanted),
    convlist(system:row_without(Unwanted), Graph0, Graph).

row_without(Unwanted, Vertex-Neighbours0, Vertex-Neighbours) :-
    \+ ord_memberchk(Vertex, Unwanted),
    ord_subtract(Neighbours0, Unwanted, Neighbours).

%! del_edges(+Graph0, +Edges, -Graph): Removes edges, and keeps their ends.
del_edges(Graph0, Edges, Graph) :-
    sort(Edges, Unwanted),
    edges(Graph0, All),
    ord_subtract(All, Unwanted, Kept),
    vertices(Graph0, Vertices),
    attach_edges(Vertices, Kept, Graph).

%! ugraph_union(+Graph1, +Graph2, -Graph): The vertices and edges of both.
ugraph_union(Graph1, Graph2, Graph) :-
    must_be_list(Graph1),
    append(Graph1, Graph2, Rows),
    keysort(Rows, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(system:united_row, Groups, Graph).

united_row(Vertex-Sets, Vertex-Neighbours) :- ord_union(Sets, Neighbours).

%! transpose_ugraph(+Graph, -Transposed): Reverses every edge.
transpose_ugraph(Graph, Transposed) :-
    edges(Graph, Edges),
    transpose_pairs(Edges, Reversed),
    vertices(Graph, Vertices),
    vertices_edges_to_ugraph(Vertices, Reversed, Transposed).

%! neighbours(+Vertex, +Graph, -Neighbours): Where the edges from Vertex lead.
neighbours(Vertex, [Here-Its|Graph], Neighbours) :-
    (   Vertex == Here -> Neighbours = Its ; neighbours(Vertex, Graph, Neighbours) ).

%! neighbors(+Vertex, +Graph, -Neighbors): neighbours/3.
neighbors(Vertex, Graph, Neighbors) :- neighbours(Vertex, Graph, Neighbors).

%! complement(+Graph, -Complement): Joins just the distinct vertices that Graph does not join.
complement(Graph, Complement) :-
    vertices(Graph, Vertices),
    maplist(system:complement_row(Vertices), Graph, Complement).

complement_row(Vertices, Vertex-Neighbours, Vertex-Others) :-
    ord_add_element(Neighbours, Vertex, Near),
    ord_subtract(Vertices, Near, Others).

%! compose(+Graph1, +Graph2, -Graph): An edge for each edge of Graph1 followed by one of Graph2.
compose(Graph1, Graph2, Graph) :-
    vertices(Graph2, Vertices),
    add_vertices(Graph1, Vertices, First),
    list_to_assoc(Graph2, Second),
    maplist(system:composed_row(Second), First, Graph).

composed_row(Index, Vertex-Neighbours, Vertex-Beyond) :-
    convlist(system:indexed_neighbours(Index), Neighbours, Sets),
    ord_union(Sets, Beyond).

indexed_neighbours(Index, Vertex, Neighbours) :- get_assoc(Vertex, Index, Neighbours).

%! reachable(+Vertex, +Graph, -Vertices): Vertex, and every vertex that a path from it reaches.
reachable(Vertex, Graph, Vertices) :-
    list_to_assoc(Graph, Index),
    get_assoc(Vertex, Index, _),
    reached_row(Index, Vertex-[Vertex], _-Vertices).

%! transitive_closure(+Graph, -Closure): An edge for each path.
transitive_closure(Graph, Closure) :-
    list_to_assoc(Graph, Index),
    maplist(system:reached_row(Index), Graph, Closure).

reached_row(Index, Vertex-Starts, Vertex-Reached) :-
    foldl(system:visit_vertex(Index), Starts, t, Visited),
    assoc_to_keys(Visited, Reached).

visit_vertex(Index, Vertex, Visited0, Visited) :-
    (   get_assoc(Vertex, Visited0, _)
    ->  Visited = Visited0
    ;   put_assoc(Vertex, Visited0, true, Visited1),
        ( get_assoc(Vertex, Index, Neighbours) -> true ; Neighbours = [] ),
        foldl(system:visit_vertex(Index), Neighbours, Visited1, Visited)
    ).

%! top_sort(+Graph, -Vertices): The vertices in an order that every edge follows; fails on a cycle.
top_sort(Graph, Vertices) :- top_sort(Graph, [], Vertices).

%! top_sort(+Graph, ?Tail, -Vertices): top_sort/2 as a difference list.
top_sort(Graph, Tail, Vertices) :-
    transpose_ugraph(Graph, Incoming),
    maplist(system:in_degree, Incoming, Degrees),
    convlist(system:source_vertex, Degrees, Sources),
    list_to_assoc(Graph, Index),
    list_to_assoc(Degrees, Waiting),
    take_sources(Sources, Index, Waiting, Sorted),
    same_length(Sorted, Incoming),
    append(Sorted, Tail, Vertices).

in_degree(Vertex-Sources, Vertex-Degree) :- length(Sources, Degree).

source_vertex(Vertex-0, Vertex).

take_sources([], _, _, []).
take_sources([Vertex|Sources0], Index, Waiting0, [Vertex|Sorted]) :-
    get_assoc(Vertex, Index, Neighbours),
    foldl(system:release_vertex, Neighbours, Sources0-Waiting0, Sources-Waiting),
    take_sources(Sources, Index, Waiting, Sorted).

release_vertex(Vertex, Sources0-Waiting0, Sources-Waiting) :-
    get_assoc(Vertex, Waiting0, Degree0, Waiting, Degree),
    Degree is Degree0 - 1,
    (   Degree =:= 0 -> Sources = [Vertex|Sources0] ; Sources = Sources0 ).

%! connect_ugraph(+Graph0, -Start, -Graph): Adds a new first vertex with an edge to every other.
connect_ugraph([], 0, []).
connect_ugraph([First-Its|Rows], Start, [Start-[First|Others], First-Its|Rows]) :-
    vertices(Rows, Others),
    (   number(First) -> Start is First - 1 ; Start = 0 ).
