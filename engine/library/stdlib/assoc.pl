% An association is an AVL tree: t, or t(Key, Value, Balance, Left, Right). Balance points at the
% deeper side, < or >, or is -.

%! empty_assoc(?Assoc): Assoc has no key.
empty_assoc(t).

must_be_assoc(Assoc) :-
    (   var(Assoc) -> instantiation_error(Assoc)
    ;   Assoc = t(_, _, _, _, _) -> true
    ;   Assoc == t -> true
    ;   type_error(btree, Assoc)
    ).

%! is_assoc(@Term): Term is a balanced tree with its keys in order.
is_assoc(Term) :-
    avl_depth(Term, _),
    assoc_to_keys(Term, Keys),
    is_ordset(Keys).

avl_depth(Tree, Depth) :-
    nonvar(Tree),
    (   Tree == t
    ->  Depth = 0
    ;   Tree = t(_, _, Balance, Left, Right),
        avl_depth(Left, LeftDepth),
        avl_depth(Right, RightDepth),
        avl_join_depths(LeftDepth, RightDepth, Actual, Depth),
        Balance == Actual
    ).

avl_join_depths(Left, Right, Balance, Depth) :-
    Lean is Right - Left,
    avl_lean(Lean, Balance),
    Depth is max(Left, Right) + 1.

avl_lean(-1, <).
avl_lean(0, -).
avl_lean(1, >).

%! get_assoc(+Key, +Assoc, -Value): Looks a key up.
get_assoc(Key, Assoc, Value) :- must_be_assoc(Assoc), avl_get(Assoc, Key, Value).

avl_get(t(Here, Found, _, Left, Right), Key, Value) :-
    compare(Order, Key, Here),
    (   Order == (<) -> nonvar(Left), avl_get(Left, Key, Value)
    ;   Order == (>) -> nonvar(Right), avl_get(Right, Key, Value)
    ;   Value = Found
    ).

%! get_assoc(+Key, +Assoc0, ?Value0, -Assoc, ?Value): Replaces the value of a key that is there.
get_assoc(Key, Assoc0, Value0, Assoc, Value) :-
    get_assoc(Key, Assoc0, Value0),
    put_assoc(Key, Assoc0, Value, Assoc).

%! gen_assoc(?Key, +Assoc, ?Value): Each key and its value, in order.
gen_assoc(Key, Assoc, Value) :-
    must_be_assoc(Assoc),
    (   ground(Key) -> avl_get(Assoc, Key, Value) ; avl_each(Assoc, Key, Value) ).

avl_each(t(Here, Found, _, Left, Right), Key, Value) :-
    (   Left \== t, avl_each(Left, Key, Value)
    ;   Right == t -> Key = Here, Value = Found
    ;   Key = Here, Value = Found
    ;   avl_each(Right, Key, Value)
    ).

%! put_assoc(+Key, +Assoc0, +Value, -Assoc): Adds a key, or replaces its value.
put_assoc(Key, Assoc0, Value, Assoc) :-
    must_be_assoc(Assoc0),
    avl_put(Assoc0, Key, Value, Assoc1, _),
    Assoc = Assoc1.

avl_put(t, Key, Value, t(Key, Value, -, t, t), true).
avl_put(t(K, V, B, L, R), Key, Value, Tree, Grew) :-
    compare(Order, Key, K),
    (   Order == (<)
    ->  avl_put(L, Key, Value, L1, Deeper),
        (   Deeper == false
        ->  Tree = t(K, V, B, L1, R), Grew = false
        ;   avl_tilt_left(B, K, V, L1, R, Tree),
            avl_leans(Tree, Grew)
        )
    ;   Order == (>)
    ->  avl_put(R, Key, Value, R1, Deeper),
        (   Deeper == false
        ->  Tree = t(K, V, B, L, R1), Grew = false
        ;   avl_tilt_right(B, K, V, L, R1, Tree),
            avl_leans(Tree, Grew)
        )
    ;   Tree = t(K, Value, B, L, R), Grew = false
    ).

% A tree that leans after a tilt has grown by an insertion, or has kept its depth in a deletion.
avl_leans(t(_, _, Balance, _, _), Leans) :- ( Balance == (-) -> Leans = false ; Leans = true ).

% Rebuilds a node whose left side has gained a level on its right.
avl_tilt_left(>, K, V, L, R, t(K, V, -, L, R)).
avl_tilt_left(-, K, V, L, R, t(K, V, <, L, R)).
avl_tilt_left(<, K, V, t(LK, LV, LB, LL, LR), R, Tree) :-
    (   LB == (<) -> Tree = t(LK, LV, -, LL, t(K, V, -, LR, R))
    ;   LB == (-) -> Tree = t(LK, LV, >, LL, t(K, V, <, LR, R))
    ;   avl_lift(LR, LK, LV, LL, K, V, R, Tree)
    ).

avl_tilt_right(<, K, V, L, R, t(K, V, -, L, R)).
avl_tilt_right(-, K, V, L, R, t(K, V, >, L, R)).
avl_tilt_right(>, K, V, L, t(RK, RV, RB, RL, RR), Tree) :-
    (   RB == (>) -> Tree = t(RK, RV, -, t(K, V, -, L, RL), RR)
    ;   RB == (-) -> Tree = t(RK, RV, <, t(K, V, >, L, RL), RR)
    ;   avl_lift(RL, K, V, L, RK, RV, RR, Tree)
    ).

% The double rotation: the middle node rises above its lesser and greater neighbours.
avl_lift(t(K, V, B, ML, MR), LK, LV, L, RK, RV, R,
         t(K, V, -, t(LK, LV, LB, L, ML), t(RK, RV, RB, MR, R))) :-
    avl_lifted(B, LB, RB).

avl_lifted(<, -, >).
avl_lifted(-, -, -).
avl_lifted(>, <, -).

%! del_assoc(+Key, +Assoc0, ?Value, -Assoc): Removes a key; fails if it is not there.
del_assoc(Key, Assoc0, Value, Assoc) :- avl_remove(key(Key), Assoc0, _, Value, Assoc).

%! del_min_assoc(+Assoc0, ?Key, ?Value, -Assoc): Removes the least key.
del_min_assoc(Assoc0, Key, Value, Assoc) :- avl_remove(min, Assoc0, Key, Value, Assoc).

%! del_max_assoc(+Assoc0, ?Key, ?Value, -Assoc): Removes the greatest key.
del_max_assoc(Assoc0, Key, Value, Assoc) :- avl_remove(max, Assoc0, Key, Value, Assoc).

avl_remove(Which, Assoc0, Key, Value, Assoc) :-
    must_be_assoc(Assoc0),
    avl_delete(Assoc0, Which, Key, Value, Assoc1, _),
    Assoc = Assoc1.

% Kept says whether the tree is as deep as it was.
avl_delete(t(K, V, B, L, R), Which, Key, Value, Tree, Kept) :-
    avl_direction(Which, K, L, R, Order),
    (   Order == (<)
    ->  avl_delete(L, Which, Key, Value, L1, LeftKept),
        (   LeftKept == true
        ->  Tree = t(K, V, B, L1, R), Kept = true
        ;   avl_tilt_right(B, K, V, L1, R, Tree),
            avl_leans(Tree, Kept)
        )
    ;   Order == (>)
    ->  avl_delete(R, Which, Key, Value, R1, RightKept),
        avl_after_right(RightKept, K, V, B, L, R1, Tree, Kept)
    ;   Key = K,
        Value = V,
        (   L == t -> Tree = R, Kept = false
        ;   R == t -> Tree = L, Kept = false
        ;   avl_delete(R, min, NextKey, NextValue, R1, RightKept),
            avl_after_right(RightKept, NextKey, NextValue, B, L, R1, Tree, Kept)
        )
    ).

avl_direction(key(Key), Here, _, _, Order) :- compare(Order, Key, Here).
avl_direction(min, _, Left, _, Order) :- ( Left == t -> Order = (=) ; Order = (<) ).
avl_direction(max, _, _, Right, Order) :- ( Right == t -> Order = (=) ; Order = (>) ).

avl_after_right(true, K, V, B, L, R, t(K, V, B, L, R), true).
avl_after_right(false, K, V, B, L, R, Tree, Kept) :-
    avl_tilt_left(B, K, V, L, R, Tree),
    avl_leans(Tree, Kept).

%! min_assoc(+Assoc, -Key, -Value): The least key and its value.
min_assoc(Assoc, Key, Value) :-
    must_be_assoc(Assoc),
    Assoc = t(K, V, _, Left, _),
    (   compound(Left) -> min_assoc(Left, Key, Value) ; Key = K, Value = V ).

%! max_assoc(+Assoc, -Key, -Value): The greatest key and its value.
max_assoc(Assoc, Key, Value) :-
    must_be_assoc(Assoc),
    Assoc = t(K, V, _, _, Right),
    (   compound(Right) -> max_assoc(Right, Key, Value) ; Key = K, Value = V ).

%! list_to_assoc(+Pairs, -Assoc): From Key-Value pairs with distinct keys.
list_to_assoc(Pairs, Assoc) :-
    keysort(Pairs, Sorted),
    (   avl_from_ordered(Sorted, Built) -> Assoc = Built ; domain_error(unique_key_pairs, Pairs) ).

%! ord_list_to_assoc(+Pairs, -Assoc): list_to_assoc/2 on pairs that are in order.
ord_list_to_assoc(Pairs, Assoc) :-
    must_be_list(Pairs),
    (   avl_from_ordered(Pairs, Built) -> Assoc = Built ; domain_error(key_ordered_pairs, Pairs) ).

avl_from_ordered(Pairs, Tree) :-
    pairs_keys(Pairs, Keys),
    is_ordset(Keys),
    length(Pairs, Count),
    avl_build(Count, Pairs, [], Tree, _).

avl_build(Count, Pairs, Rest, Tree, Depth) :-
    (   Count =:= 0
    ->  Tree = t, Depth = 0, Rest = Pairs
    ;   LeftCount is Count // 2,
        RightCount is Count - 1 - LeftCount,
        avl_build(LeftCount, Pairs, [K-V|Later], Left, LeftDepth),
        avl_build(RightCount, Later, Rest, Right, RightDepth),
        avl_join_depths(LeftDepth, RightDepth, Balance, Depth),
        Tree = t(K, V, Balance, Left, Right)
    ).

%! assoc_to_list(+Assoc, -Pairs): The Key-Value pairs, in order.
assoc_to_list(Assoc, Pairs) :- must_be_assoc(Assoc), avl_pairs(Assoc, Pairs, []).

avl_pairs(t, Pairs, Pairs).
avl_pairs(t(K, V, _, Left, Right), Pairs, Rest) :-
    avl_pairs(Left, Pairs, [K-V|Later]),
    avl_pairs(Right, Later, Rest).

%! assoc_to_keys(+Assoc, -Keys): The keys, in order.
assoc_to_keys(Assoc, Keys) :- assoc_to_list(Assoc, Pairs), pairs_keys(Pairs, Keys).

%! assoc_to_values(+Assoc, -Values): The values, in the order of their keys.
assoc_to_values(Assoc, Values) :- assoc_to_list(Assoc, Pairs), pairs_values(Pairs, Values).

%! map_assoc(:Goal, +Assoc): Calls Goal on each value.
map_assoc(Goal, Assoc) :- assoc_to_values(Assoc, Values), maplist(Goal, Values).

%! map_assoc(:Goal, +Assoc0, -Assoc): Maps each value with call(Goal, Value0, Value).
map_assoc(Goal, Assoc0, Assoc) :- must_be_assoc(Assoc0), avl_map(Assoc0, Goal, Assoc).

avl_map(t, _, t).
avl_map(t(K, V0, B, L0, R0), Goal, t(K, V, B, L, R)) :-
    avl_map(L0, Goal, L),
    call(Goal, V0, V),
    avl_map(R0, Goal, R).
