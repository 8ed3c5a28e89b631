% The eight puzzle by A*, with a heap and a set of closed boards.
:- use_module(library(heaps)).
:- use_module(library(assoc)).

goal([1,2,3,4,5,6,7,8,0]).

slide(Board, Tile, Next) :-
    nth0(I, Board, 0), nth0(J, Board, Tile), distance(I, J, 1),
    maplist(swap(Tile), Board, Next).
swap(T, X, Y) :- ( X =:= 0 -> Y = T ; X =:= T -> Y = 0 ; Y = X ).

distance(I, J, D) :- D is abs(I // 3 - J // 3) + abs(I mod 3 - J mod 3).
estimate(Board, H) :-
    aggregate_all(sum(D), (nth0(I, Board, T), T > 0, J is T - 1, distance(I, J, D)), H).

push(G, Board, H0, H) :- estimate(Board, E), F is G + E, add_to_heap(H0, F, G-Board, H).

search(Heap, Closed, Cost) :-
    get_from_heap(Heap, _, G-Board, Rest),
    (   goal(Board) -> Cost = G
    ;   get_assoc(Board, Closed, _) -> search(Rest, Closed, Cost)
    ;   put_assoc(Board, Closed, true, Closed1), G1 is G + 1,
        findall(B, slide(Board, _, B), Bs), foldl(push(G1), Bs, Rest, Heap1),
        search(Heap1, Closed1, Cost)
    ).

:- list_to_heap([0-(0-[7,2,4,5,0,6,8,3,1])], H), empty_assoc(C),
   search(H, C, Cost), format("~d moves~n", [Cost]).
