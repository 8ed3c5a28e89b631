% A hash table, nb_set(Buckets, Size), of terms that are not variants of each other.

%! empty_nb_set(?Set): A set whose additions survive backtracking.
empty_nb_set(Set) :-
    (   var(Set) -> nb_set_buckets(8, Buckets), Set = nb_set(Buckets, 0) ; size_nb_set(Set, 0) ).

nb_set_buckets(Count, Buckets) :-
    findall([], between(1, Count, _), Empty),
    Buckets =.. [buckets|Empty].

nb_set_slot(Key, Buckets, Slot) :-
    variant_hash(Key, Hash),
    functor(Buckets, _, Count),
    Slot is Hash mod Count + 1.

%! add_nb_set(+Key, +Set): Adds a copy of Key, unless a variant of it is there.
add_nb_set(Key, Set) :- add_nb_set(Key, Set, _).

%! add_nb_set(+Key, +Set, ?New): add_nb_set/2; New is true or false.
add_nb_set(Key, Set, New) :-
    Set = nb_set(Buckets, Size0),
    nb_set_slot(Key, Buckets, Slot),
    arg(Slot, Buckets, Keys),
    (   member(Known, Keys), Known =@= Key
    ->  New = false
    ;   New = true,
        nb_setarg(Slot, Buckets, [Key|Keys]),
        Size is Size0 + 1,
        nb_setarg(2, Set, Size),
        ( functor(Buckets, _, Size) -> nb_set_grow(Set) ; true )
    ).

nb_set_grow(Set) :-
    Set = nb_set(Old, Size),
    Count is 4 * Size,
    nb_set_buckets(Count, Buckets),
    Old =.. [_|Lists],
    append(Lists, Keys),
    maplist(system:nb_set_place(Buckets), Keys),
    nb_setarg(1, Set, Buckets).

nb_set_place(Buckets, Key) :-
    nb_set_slot(Key, Buckets, Slot),
    arg(Slot, Buckets, Keys),
    setarg(Slot, Buckets, [Key|Keys]).

%! size_nb_set(+Set, -Size): How many keys it has.
size_nb_set(nb_set(_, Size), Size).

%! nb_set_to_list(+Set, -Keys): The keys, in the standard order.
nb_set_to_list(nb_set(Buckets, _), Keys) :- Buckets =.. [_|Lists], ord_union(Lists, Keys).

%! gen_nb_set(+Set, ?Key): Each key, in the standard order.
gen_nb_set(Set, Key) :- nb_set_to_list(Set, Keys), member(Key, Keys).
