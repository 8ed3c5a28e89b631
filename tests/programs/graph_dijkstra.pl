% Shortest distances, with a heap and an assoc.
road(arad, zerind, 75). road(arad, sibiu, 140). road(arad, timisoara, 118).
road(zerind, oradea, 71). road(oradea, sibiu, 151). road(sibiu, fagaras, 99).
road(sibiu, rimnicu, 80). road(rimnicu, pitesti, 97). road(fagaras, bucharest, 211).
road(pitesti, bucharest, 101).

link(A, B, D) :- road(A, B, D) ; road(B, A, D).

settle(Heap, Done, Done) :- empty_heap(Heap), !.
settle(Heap, Done0, Done) :-
    get_from_heap(Heap, D, [Town|Via], Rest),
    (   get_assoc(Town, Done0, _)
    ->  settle(Rest, Done0, Done)
    ;   put_assoc(Town, Done0, D-Via, Done1),
        findall(E-[Next, Town|Via], (link(Town, Next, Step), E is D + Step), New),
        list_to_heap(New, More), merge_heaps(Rest, More, Heap1),
        settle(Heap1, Done1, Done)
    ).

main :-
    singleton_heap(H, 0, [arad]), empty_assoc(E), settle(H, E, Done),
    forall(gen_assoc(T, Done, D-Via), format("~w~t~12|~t~d~4+  ~w~n", [T, D, Via])),
    max_assoc(Done, Key, _), assoc_to_keys(Done, Keys), length(Keys, N), writeln(Key/N).
:- initialization(main).
