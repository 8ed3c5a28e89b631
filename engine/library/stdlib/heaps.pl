% A pairing heap: heap(Tree, Size), where Tree is nil or t(Key, Priority, Subtrees).

%! empty_heap(?Heap): Heap has no entry.
empty_heap(heap(nil, 0)).

%! singleton_heap(?Heap, ?Priority, ?Key): Heap has just this entry.
singleton_heap(heap(t(Key, Priority, []), 1), Priority, Key).

%! heap_size(+Heap, -Size): How many entries it has.
heap_size(heap(_, Size), Size).

%! add_to_heap(+Heap0, +Priority, ?Key, -Heap): Adds an entry.
add_to_heap(heap(Tree0, Size0), Priority, Key, heap(Tree, Size)) :-
    meld_heaps(Tree0, t(Key, Priority, []), Tree),
    Size is Size0 + 1.

%! merge_heaps(+Heap1, +Heap2, -Heap): The entries of both.
merge_heaps(heap(Tree1, Size1), heap(Tree2, Size2), heap(Tree, Size)) :-
    meld_heaps(Tree1, Tree2, Tree),
    Size is Size1 + Size2.

meld_heaps(A, B, Tree) :-
    (   A == nil -> Tree = B
    ;   B == nil -> Tree = A
    ;   A = t(KeyA, PriorityA, BelowA),
        B = t(KeyB, PriorityB, BelowB),
        (   PriorityA @< PriorityB
        ->  Tree = t(KeyA, PriorityA, [B|BelowA])
        ;   Tree = t(KeyB, PriorityB, [A|BelowB])
        )
    ).

meld_in_pairs([], nil).
meld_in_pairs([A|Trees], Tree) :-
    (   Trees = [B|Rest]
    ->  meld_heaps(A, B, Pair),
        meld_in_pairs(Rest, Others),
        meld_heaps(Pair, Others, Tree)
    ;   Tree = A
    ).

%! get_from_heap(+Heap0, ?Priority, ?Key, -Heap): Removes the entry of least priority.
get_from_heap(heap(t(Key, Priority, Below), Size0), Priority, Key, heap(Tree, Size)) :-
    meld_in_pairs(Below, Tree),
    Size is Size0 - 1.

%! min_of_heap(+Heap, ?Priority, ?Key): The entry of least priority.
min_of_heap(heap(t(Key, Priority, _), _), Priority, Key).

%! min_of_heap(+Heap, ?Priority1, ?Key1, ?Priority2, ?Key2): The two entries of least priority.
min_of_heap(Heap, Priority1, Key1, Priority2, Key2) :-
    get_from_heap(Heap, Priority1, Key1, Rest),
    min_of_heap(Rest, Priority2, Key2).

%! delete_from_heap(+Heap0, -Priority, +Key, -Heap): Removes the first entry with that key.
delete_from_heap(Heap0, Priority, Key, Heap) :-
    get_from_heap(Heap0, Least, Its, Rest),
    (   Least-Its = Priority-Key
    ->  Heap = Rest
    ;   delete_from_heap(Rest, Priority, Key, Without),
        add_to_heap(Without, Least, Its, Heap)
    ).

%! list_to_heap(+Pairs, -Heap): From Priority-Key pairs.
list_to_heap(Pairs, Heap) :-
    must_be_list(Pairs),
    foldl(system:add_pair_to_heap, Pairs, heap(nil, 0), Heap).

add_pair_to_heap(Priority-Key, Heap0, Heap) :- add_to_heap(Heap0, Priority, Key, Heap).

%! heap_to_list(+Heap, -Pairs): The Priority-Key pairs, least first.
heap_to_list(Heap, Pairs) :-
    (   get_from_heap(Heap, Priority, Key, Rest)
    ->  Pairs = [Priority-Key|Later], heap_to_list(Rest, Later)
    ;   empty_heap(Heap), Pairs = []
    ).

%! is_heap(@Term): Term is a heap whose entries are in order.
is_heap(Term) :-
    subsumes_term(heap(_, _), Term),
    Term = heap(Tree, Size),
    integer(Size),
    (   Tree == nil -> Size =:= 0
    ;   nonvar(Tree), Tree = t(_, Least, _), count_heap_tree(Least, Tree, 0, Size)
    ).

count_heap_tree(Least, Tree, Count0, Count) :-
    nonvar(Tree),
    Tree = t(_, Priority, Below),
    Least @=< Priority,
    is_list(Below),
    Count1 is Count0 + 1,
    foldl(system:count_heap_tree(Priority), Below, Count1, Count).
