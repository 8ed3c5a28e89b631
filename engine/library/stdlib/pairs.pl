%! pairs_keys_values(?Pairs, ?Keys, ?Values): Key-Value pairs, and their two halves.
pairs_keys_values([], [], []).
pairs_keys_values([Key-Value|Pairs], [Key|Keys], [Value|Values]) :-
    pairs_keys_values(Pairs, Keys, Values).

%! pairs_keys(?Pairs, ?Keys): The keys of the pairs.
pairs_keys([], []).
pairs_keys([Key-_|Pairs], [Key|Keys]) :- pairs_keys(Pairs, Keys).

%! pairs_values(?Pairs, ?Values): The values of the pairs.
pairs_values([], []).
pairs_values([_-Value|Pairs], [Value|Values]) :- pairs_values(Pairs, Values).

%! group_pairs_by_key(+Pairs, -Groups): Each run of pairs with one key as Key-Values.
group_pairs_by_key([], []).
group_pairs_by_key([Key-Value|Pairs], [Key-[Value|Values]|Groups]) :-
    values_of_run(Pairs, Key, Values, Rest),
    group_pairs_by_key(Rest, Groups).

values_of_run(Pairs, Key, Values, Rest) :-
    (   Pairs = [Next-Value|Others], Next == Key
    ->  Values = [Value|Values1],
        values_of_run(Others, Key, Values1, Rest)
    ;   Values = [],
        Rest = Pairs
    ).

%! transpose_pairs(+Pairs, -Transposed): Swaps keys and values, and sorts by the new keys.
transpose_pairs(Pairs, Transposed) :-
    pairs_keys_values(Pairs, Keys, Values),
    pairs_keys_values(Swapped, Values, Keys),
    keysort(Swapped, Transposed).

%! map_list_to_pairs(:KeyOf, +Items, -Pairs): Each item as Key-Item, by call(KeyOf, Item, Key).
:- meta_predicate(map_list_to_pairs(2, ?, ?)).
map_list_to_pairs(_, [], []).
map_list_to_pairs(KeyOf, [Item|Items], [Key-Item|Pairs]) :-
    call(KeyOf, Item, Key),
    map_list_to_pairs(KeyOf, Items, Pairs).
