% A red-black tree is t(Nil, Root). A node is red(Left, Key, Value, Right) or black(...) likewise,
% and Nil, the leaf, is black('', _, _, '').

%! rb_new(-Tree): An empty tree.
rb_new(t(Nil, Nil)) :- Nil = black('', _, _, '').

%! rb_empty(?Tree): Tree has no key.
rb_empty(Tree) :- rb_new(Tree).

% The root of a tree. An unbound one would be enumerated without end.
rb_root(Tree, Nil, Root) :-
    (   var(Tree) -> instantiation_error(Tree)
    ;   Tree = t(Nil, Root) -> ( var(Root) -> instantiation_error(Root) ; true )
    ;   type_error(rbtree, Tree)
    ).

% The colour and parts of a node; fails on the leaf.
rb_node(red(L, K, V, R), red, L, K, V, R).
rb_node(black(L, K, V, R), black, L, K, V, R) :- L \== ''.

rb_make(red, L, K, V, R, red(L, K, V, R)).
rb_make(black, L, K, V, R, black(L, K, V, R)).

rb_blacken(red(L, K, V, R), black(L, K, V, R)).
rb_blacken(black(L, K, V, R), black(L, K, V, R)).

%! rb_lookup(+Key, -Value, +Tree): Looks a key up.
rb_lookup(Key, Value, Tree) :- rb_root(Tree, _, Root), rb_find(Root, Key, Value).

rb_find(Node, Key, Value) :-
    ( var(Node) -> instantiation_error(Node) ; true ),
    rb_node(Node, _, L, K, V, R),
    compare(Order, Key, K),
    (   Order == (<) -> rb_find(L, Key, Value)
    ;   Order == (>) -> rb_find(R, Key, Value)
    ;   Value = V
    ).

%! rb_insert(+Tree0, +Key, ?Value, -Tree): Adds a key, or replaces its value.
rb_insert(Tree0, Key, Value, t(Nil, Root)) :-
    rb_root(Tree0, Nil, Root0),
    rb_put(Root0, Key, Value, Nil, Root1),
    rb_blacken(Root1, Root).

%! rb_insert_new(+Tree0, +Key, ?Value, -Tree): Adds a key; fails if it is there.
rb_insert_new(Tree0, Key, Value, Tree) :- \+ rb_lookup(Key, _, Tree0), rb_insert(Tree0, Key, Value, Tree).

rb_put(red(L, K, V, R), Key, Value, Nil, Node) :-
    compare(Order, Key, K),
    (   Order == (<) -> Node = red(L1, K, V, R), rb_put(L, Key, Value, Nil, L1)
    ;   Order == (>) -> Node = red(L, K, V, R1), rb_put(R, Key, Value, Nil, R1)
    ;   Node = red(L, K, Value, R)
    ).
rb_put(black(L, K, V, R), Key, Value, Nil, Node) :-
    (   L == ''
    ->  Node = red(Nil, Key, Value, Nil)
    ;   compare(Order, Key, K),
        (   Order == (<) -> rb_put(L, Key, Value, Nil, L1), rb_balance_left(L1, K, V, R, Node)
        ;   Order == (>) -> rb_put(R, Key, Value, Nil, R1), rb_balance_right(R1, K, V, L, Node)
        ;   Node = black(L, K, Value, R)
        )
    ).

% Rebuilds a black node whose new child may be red with a red child.
rb_balance_left(red(red(A, K1, V1, B), K2, V2, C), K3, V3, D, Node) :-
    !,
    Node = red(black(A, K1, V1, B), K2, V2, black(C, K3, V3, D)).
rb_balance_left(red(A, K1, V1, red(B, K2, V2, C)), K3, V3, D, Node) :-
    !,
    Node = red(black(A, K1, V1, B), K2, V2, black(C, K3, V3, D)).
rb_balance_left(L, K, V, R, black(L, K, V, R)).

rb_balance_right(red(red(B, K2, V2, C), K3, V3, D), K1, V1, A, Node) :-
    !,
    Node = red(black(A, K1, V1, B), K2, V2, black(C, K3, V3, D)).
rb_balance_right(red(B, K2, V2, red(C, K3, V3, D)), K1, V1, A, Node) :-
    !,
    Node = red(black(A, K1, V1, B), K2, V2, black(C, K3, V3, D)).
rb_balance_right(R, K, V, L, black(L, K, V, R)).

%! rb_update(+Tree0, +Key, ?Value, -Tree): Replaces the value of a key that is there.
rb_update(Tree0, Key, Value, Tree) :- rb_update(Tree0, Key, _, Value, Tree).

%! rb_update(+Tree0, +Key, ?Value0, ?Value, -Tree): rb_update/4, with the old value.
rb_update(Tree0, Key, Value0, Value, Tree) :- rb_lookup(Key, Value0, Tree0), rb_insert(Tree0, Key, Value, Tree).

%! rb_apply(+Tree0, +Key, :Goal, -Tree): Replaces a key's value by call(Goal, Value0, Value).
rb_apply(Tree0, Key, Goal, Tree) :- rb_update(Tree0, Key, Value0, Value, Tree), call(Goal, Value0, Value).

%! rb_delete(+Tree0, +Key, -Tree): Removes a key; fails if it is not there.
rb_delete(Tree0, Key, Tree) :- rb_delete(Tree0, Key, _, Tree).

%! rb_delete(+Tree0, +Key, -Value, -Tree): rb_delete/3, with the value.
rb_delete(Tree0, Key, Value, t(Nil, Root)) :-
    rb_root(Tree0, Nil, Root0),
    rb_remove(Root0, Key, Value, Root1, _),
    rb_blacken(Root1, Root).

%! rb_del_min(+Tree0, -Key, -Value, -Tree): Removes the least key.
rb_del_min(Tree0, Key, Value, Tree) :- rb_min(Tree0, Key, Value), rb_delete(Tree0, Key, Tree).

%! rb_del_max(+Tree0, -Key, -Value, -Tree): Removes the greatest key.
rb_del_max(Tree0, Key, Value, Tree) :- rb_max(Tree0, Key, Value), rb_delete(Tree0, Key, Tree).

% Height is `short` when the result has lost a black level, and otherwise `same`.
rb_remove(Node0, Key, Value, Node, Height) :-
    rb_node(Node0, Colour, L, K, V, R),
    compare(Order, Key, K),
    (   Order == (<)
    ->  rb_remove(L, Key, Value, L1, Below),
        rb_mend_left(Below, Colour, L1, K, V, R, Node, Height)
    ;   Order == (>)
    ->  rb_remove(R, Key, Value, R1, Below),
        rb_mend_right(Below, Colour, L, K, V, R1, Node, Height)
    ;   Value = V,
        (   rb_least(R, NextKey, NextValue)
        ->  rb_remove(R, NextKey, _, R1, Below),
            rb_mend_right(Below, Colour, L, NextKey, NextValue, R1, Node, Height)
        ;   rb_blacken(L, Node),
            ( Colour == black, L = black(_, _, _, _) -> Height = short ; Height = same )
        )
    ).

rb_mend_left(same, Colour, L, K, V, R, Node, same) :- rb_make(Colour, L, K, V, R, Node).
rb_mend_left(short, Colour, L, K, V, R, Node, Height) :-
    (   R = red(A, K2, V2, B)
    ->  rb_mend_left(short, red, L, K, V, A, Mended, Height),
        Node = black(Mended, K2, V2, B)
    ;   R = black(A, K2, V2, red(B, K3, V3, C))
    ->  rb_mend_left(same, Colour, black(L, K, V, A), K2, V2, black(B, K3, V3, C), Node, Height)
    ;   R = black(red(A, K2, V2, B), K3, V3, C)
    ->  rb_mend_left(same, Colour, black(L, K, V, A), K2, V2, black(B, K3, V3, C), Node, Height)
    ;   R = black(A, K2, V2, B),
        Node = black(L, K, V, red(A, K2, V2, B)),
        rb_height_after(Colour, Height)
    ).

rb_mend_right(same, Colour, L, K, V, R, Node, same) :- rb_make(Colour, L, K, V, R, Node).
rb_mend_right(short, Colour, L, K, V, R, Node, Height) :-
    (   L = red(A, K1, V1, B)
    ->  rb_mend_right(short, red, B, K, V, R, Mended, Height),
        Node = black(A, K1, V1, Mended)
    ;   L = black(red(A, K1, V1, B), K2, V2, C)
    ->  rb_mend_right(same, Colour, black(A, K1, V1, B), K2, V2, black(C, K, V, R), Node, Height)
    ;   L = black(A, K1, V1, red(B, K2, V2, C))
    ->  rb_mend_right(same, Colour, black(A, K1, V1, B), K2, V2, black(C, K, V, R), Node, Height)
    ;   L = black(A, K1, V1, B),
        Node = black(red(A, K1, V1, B), K, V, R),
        rb_height_after(Colour, Height)
    ).

rb_height_after(red, same).
rb_height_after(black, short).

%! rb_min(+Tree, -Key, -Value): The least key and its value.
rb_min(Tree, Key, Value) :- rb_root(Tree, _, Root), rb_least(Root, K, V), Key-Value = K-V.

rb_least(Node, Key, Value) :-
    rb_node(Node, _, L, K, V, _),
    (   rb_least(L, Key, Value) -> true ; Key-Value = K-V ).

%! rb_max(+Tree, -Key, -Value): The greatest key and its value.
rb_max(Tree, Key, Value) :- rb_root(Tree, _, Root), rb_greatest(Root, K, V), Key-Value = K-V.

rb_greatest(Node, Key, Value) :-
    rb_node(Node, _, _, K, V, R),
    (   rb_greatest(R, Key, Value) -> true ; Key-Value = K-V ).

%! rb_next(+Tree, +Key, -Next, -Value): The key after one that is there, and its value.
rb_next(Tree, Key, Next, Value) :- rb_neighbour(Tree, Key, >, Next-Value).

%! rb_previous(+Tree, +Key, -Previous, -Value): The key before one that is there, and its value.
rb_previous(Tree, Key, Previous, Value) :- rb_neighbour(Tree, Key, <, Previous-Value).

rb_neighbour(Tree, Key, Side, Pair) :-
    rb_root(Tree, _, Root),
    rb_find(Root, Key, _),
    rb_nearest(Root, Key, Side, none, Pair).

rb_nearest(Node, Key, Side, Best, Pair) :-
    (   rb_node(Node, _, L, K, V, R)
    ->  ( Side == (>) -> Near = L, Far = R ; Near = R, Far = L ),
        (   compare(Side, K, Key)
        ->  rb_nearest(Near, Key, Side, K-V, Pair)
        ;   rb_nearest(Far, Key, Side, Best, Pair)
        )
    ;   Pair = Best
    ).

%! rb_visit(+Tree, -Pairs): The Key-Value pairs, in order.
rb_visit(Tree, Pairs) :- rb_root(Tree, _, Root), rb_pairs(Root, Pairs, []).

rb_pairs(Node, Pairs, Rest) :-
    (   var(Node) -> instantiation_error(Node)
    ;   rb_node(Node, _, L, K, V, R)
    ->  rb_pairs(L, Pairs, [K-V|Later]), rb_pairs(R, Later, Rest)
    ;   Pairs = Rest
    ).

%! rb_in(?Key, ?Value, +Tree): Each key and its value, in order.
rb_in(Key, Value, Tree) :-
    rb_root(Tree, _, Root),
    ( ground(Key) -> rb_find(Root, Key, Value) ; rb_each(Root, Key, Value) ).

rb_each(Node, Key, Value) :-
    rb_node(Node, _, L, K, V, R),
    (   rb_each(L, Key, Value) ; Key-Value = K-V ; rb_each(R, Key, Value) ).

%! rb_keys(+Tree, -Keys): The keys, in order.
rb_keys(Tree, Keys) :- rb_visit(Tree, Pairs), pairs_keys(Pairs, Keys).

%! rb_size(+Tree, -Size): How many keys it has.
rb_size(Tree, Size) :- rb_visit(Tree, Pairs), length(Pairs, Size).

%! rb_fold(:Goal, +Tree, +State0, -State): foldl/4 over the Key-Value pairs.
rb_fold(Goal, Tree, State0, State) :- rb_visit(Tree, Pairs), foldl(Goal, Pairs, State0, State).

%! rb_map(+Tree, :Goal): Calls Goal on each value, a node's before its children's.
rb_map(Tree, Goal) :- rb_root(Tree, _, Root), rb_preorder(Root, Values, []), maplist(Goal, Values).

%! rb_map(+Tree0, :Goal, -Tree): Maps each value with call(Goal, Value0, Value), in the same order.
rb_map(Tree0, Goal, t(Nil, Root)) :-
    rb_root(Tree0, Nil, Root0),
    rb_blank(Root0, Root),
    rb_preorder(Root0, Values0, []),
    rb_preorder(Root, Values, []),
    maplist(Goal, Values0, Values).

rb_preorder(Node, Values, Rest) :-
    (   rb_node(Node, _, L, _, V, R)
    ->  Values = [V|Left], rb_preorder(L, Left, Right), rb_preorder(R, Right, Rest)
    ;   Values = Rest
    ).

%! rb_partial_map(+Tree0, +Keys, :Goal, -Tree): rb_map/3 on the values of some keys.
rb_partial_map(Tree0, Keys, Goal, Tree) :-
    must_be_list(Keys),
    foldl(system:rb_apply_at(Goal), Keys, Tree0, Tree).

rb_apply_at(Goal, Key, Tree0, Tree) :- once(rb_apply(Tree0, Key, Goal, Tree)).

%! rb_clone(+Tree0, -Tree, -Pairs): The same keys with new variables for values, and those pairs.
rb_clone(Tree0, t(Nil, Root), Pairs) :-
    rb_root(Tree0, Nil, Root0),
    rb_blank(Root0, Root),
    rb_pairs(Root, Pairs, []).

rb_blank(Node0, Node) :-
    (   rb_node(Node0, Colour, L0, K, _, R0)
    ->  rb_make(Colour, L, K, _, R, Node), rb_blank(L0, L), rb_blank(R0, R)
    ;   Node = Node0
    ).

%! list_to_rbtree(+Pairs, -Tree): From Key-Value pairs.
list_to_rbtree(Pairs, Tree) :- sort(Pairs, Sorted), ord_list_to_rbtree(Sorted, Tree).

%! ord_list_to_rbtree(+Pairs, -Tree): From Key-Value pairs that are in order.
ord_list_to_rbtree(Pairs, t(Nil, Root)) :-
    must_be_list(Pairs),
    rb_new(t(Nil, _)),
    length(Pairs, Count),
    FullLevels is msb(Count + 1),
    rb_build(Count, FullLevels, Nil, Pairs, [], Root).

% The levels that are full are black, and the last, if it is not, is red.
rb_build(Count, Levels, Nil, Pairs, Rest, Node) :-
    (   Count =:= 0
    ->  Node = Nil, Rest = Pairs
    ;   LeftCount is (Count - 1) // 2,
        RightCount is Count - 1 - LeftCount,
        Below is Levels - 1,
        rb_build(LeftCount, Below, Nil, Pairs, [K-V|Later], L),
        rb_build(RightCount, Below, Nil, Later, Rest, R),
        ( Levels > 0 -> Node = black(L, K, V, R) ; Node = red(L, K, V, R) )
    ).

%! is_rbtree(@Term): Term is a balanced red-black tree with its keys in order.
is_rbtree(Term) :-
    subsumes_term(t(_, _), Term),
    Term = t(_, Root),
    rb_black_height(Root, black, _),
    rb_keys(Term, Keys),
    is_ordset(Keys).

rb_black_height(Node, Colour, Height) :-
    nonvar(Node),
    (   rb_node(Node, Its, L, _, _, R)
    ->  Colour = Its,
        (   Colour == red
        ->  rb_black_height(L, black, Height), rb_black_height(R, black, Height)
        ;   rb_black_height(L, _, Below), rb_black_height(R, _, Below), Height is Below + 1
        )
    ;   Node = black('', _, _, ''), Colour = black, Height = 0
    ).
