% A table is ht(Size, Assoc), changed in place. Backtracking undoes a change.

%! ht_new(-Table): An empty table.
ht_new(Table) :- empty_assoc(Empty), Table = ht(0, Empty).

%! ht_is_hashtable(@Term): The term is a table.
ht_is_hashtable(Term) :- subsumes_term(ht(_, _), Term).

%! ht_size(+Table, -Size): How many keys it has.
ht_size(ht(Size, _), Size).

%! ht_get(+Table, +Key, -Value): Looks a key up.
ht_get(ht(_, Assoc), Key, Value) :- must_be(nonvar, Key), get_assoc(Key, Assoc, Value).

%! ht_put(+Table, +Key, ?Value): Adds a key, or replaces its value.
ht_put(Table, Key, Value) :- ht_put(Table, Key, Value, _, _).

%! ht_put(+Table, +Key, ?Value, ?IfNew, -Old): The same; Old is the value before, or IfNew.
ht_put(Table, Key, Value, IfNew, Old) :-
    (   ht_get(Table, Key, Found) -> Old = Found, Added = 0 ; Old = IfNew, Added = 1 ),
    Table = ht(_, Assoc0),
    put_assoc(Key, Assoc0, Value, Assoc),
    ht_replace(Table, Added, Assoc).

ht_replace(Table, Added, Assoc) :-
    Table = ht(Size0, _),
    Size is Size0 + Added,
    setarg(1, Table, Size),
    setarg(2, Table, Assoc).

%! ht_put_new(+Table, +Key, ?Value): Adds a key; fails if it is there.
ht_put_new(Table, Key, Value) :- \+ ht_get(Table, Key, _), ht_put(Table, Key, Value).

%! ht_update(+Table, +Key, ?Old, ?New): Replaces the value of a key that is there.
ht_update(Table, Key, Old, New) :- ht_get(Table, Key, Old), ht_put(Table, Key, New).

%! ht_del(+Table, +Key, -Value): Removes a key; fails if it is absent.
ht_del(Table, Key, Value) :-
    must_be(nonvar, Key),
    Table = ht(_, Assoc0),
    del_assoc(Key, Assoc0, Value, Assoc),
    ht_replace(Table, -1, Assoc).

%! ht_gen(+Table, ?Key, ?Value): Each key and its value, in the standard order.
ht_gen(ht(_, Assoc), Key, Value) :- gen_assoc(Key, Assoc, Value).

%! ht_keys(+Table, -Keys): The keys, in the standard order.
ht_keys(ht(_, Assoc), Keys) :- assoc_to_keys(Assoc, Keys).

%! ht_pairs(?Table, ?Pairs): The Key-Value pairs of a table in order, or a new table of these.
ht_pairs(Table, Pairs) :-
    (   nonvar(Table)
    ->  Table = ht(_, Assoc),
        assoc_to_list(Assoc, Pairs)
    ;   must_be_list(Pairs),
        pairs_keys_values(Pairs, Keys, Values),
        ht_new(Table),
        maplist(system:ht_put(Table), Keys, Values)
    ).
