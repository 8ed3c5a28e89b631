%! is_ordset(@Term): Term is a list in strictly rising standard order.
is_ordset(Term) :- is_list(Term), ( Term = [First|Rest] -> rises_from(Rest, First) ; true ).

rises_from([], _).
rises_from([Next|Rest], Last) :- Last @< Next, rises_from(Rest, Next).

%! list_to_ord_set(+List, -Set): Sorts, and removes duplicates.
list_to_ord_set(List, Set) :- sort(List, Set).

%! ord_empty(?Set): Set is [].
ord_empty([]).

%! ord_seteq(+Set1, +Set2): The sets are identical.
ord_seteq(Set1, Set2) :- Set1 == Set2.

%! ord_memberchk(+Item, +Set): Set holds an item identical to Item.
ord_memberchk(Item, [First|Rest]) :-
    compare(Order, Item, First),
    (   Order == (>) -> ord_memberchk(Item, Rest) ; Order == (=) ).

%! ord_add_element(+Set0, +Item, -Set): Adds an item.
ord_add_element(Set0, Item, Set) :- ord_union(Set0, [Item], Set).

%! ord_insert(+Set0, +Item, -Set): ord_add_element/3.
ord_insert(Set0, Item, Set) :- ord_add_element(Set0, Item, Set).

%! ord_del_element(+Set0, +Item, -Set): Removes an item, if it is there.
ord_del_element(Set0, Item, Set) :- ord_subtract(Set0, [Item], Set).

%! ord_selectchk(+Item, ?Set, ?Rest): Set is Rest with Item, which Rest lacks.
ord_selectchk(Item, Set, Rest) :-
    (   is_list(Set)
    ->  ord_memberchk(Item, Set), ord_del_element(Set, Item, Rest)
    ;   is_list(Rest), \+ ord_memberchk(Item, Rest), ord_add_element(Rest, Item, Set)
    ).

%! ord_union(+Set1, +Set2, -Union): The items in either set.
ord_union([], Ys, Ys).
ord_union([X|Xs], Ys0, Union) :-
    (   var(Ys0) -> instantiation_error(Ys0)
    ;   Ys0 = [Y|Ys]
    ->  compare(Order, X, Y),
        (   Order == (<) -> Union = [X|Rest], ord_union(Xs, Ys0, Rest)
        ;   Order == (>) -> Union = [Y|Rest], ord_union(Ys, [X|Xs], Rest)
        ;   Union = [X|Rest], ord_union(Xs, Ys, Rest)
        )
    ;   Ys0 == [], Union = [X|Xs]
    ).

%! ord_union(+Sets, -Union): The items in any of the sets.
ord_union(Sets, Union) :- append(Sets, Items), sort(Items, Union).

%! ord_union(+Set1, +Set2, -Union, -New): ord_union/3; New is what only Set2 has.
ord_union(Set1, Set2, Union, New) :- ord_union(Set1, Set2, Union), ord_subtract(Set2, Set1, New).

%! ord_intersection(+Set1, +Set2, -Common): The items in both sets.
ord_intersection(Set1, Set2, Common) :- ord_divide(Set1, Set2, Common, _).

%! ord_intersect(+Set1, +Set2, -Common): ord_intersection/3.
ord_intersect(Set1, Set2, Common) :- ord_intersection(Set1, Set2, Common).

%! ord_intersection(+Sets, -Common): The items in all of the sets.
ord_intersection([Set|Sets], Common) :- foldl(system:ord_intersection, Sets, Set, Common).

%! ord_intersection(+Set1, +Set2, -Common, -Rest): ord_intersection/3; Rest is what only Set2 has.
ord_intersection(Set1, Set2, Common, Rest) :- ord_divide(Set2, Set1, Common, Rest).

%! ord_subtract(+Set, +Unwanted, -Rest): The items of Set that are not in Unwanted.
ord_subtract(Set, Unwanted, Rest) :- ord_divide(Set, Unwanted, _, Rest).

% Divides the first set into what the second has and what it lacks.
ord_divide([], _, [], []).
ord_divide([X|Xs], Ys0, In, Out) :-
    (   var(Ys0) -> instantiation_error(Ys0)
    ;   Ys0 = [Y|Ys]
    ->  compare(Order, X, Y),
        (   Order == (<) -> Out = [X|Out1], ord_divide(Xs, Ys0, In, Out1)
        ;   Order == (>) -> ord_divide([X|Xs], Ys, In, Out)
        ;   In = [X|In1], ord_divide(Xs, Ys, In1, Out)
        )
    ;   Ys0 == [], In = [], Out = [X|Xs]
    ).

%! ord_symdiff(+Set1, +Set2, -Difference): The items in just one of the sets.
ord_symdiff(Set1, Set2, Difference) :-
    ord_subtract(Set1, Set2, Only1),
    ord_subtract(Set2, Set1, Only2),
    ord_union(Only1, Only2, Difference).

%! ord_subset(+Subset, +Set): Every item of Subset is in Set.
ord_subset(Subset, Set) :- ord_divide(Subset, Set, _, []).

%! ord_disjoint(+Set1, +Set2): The sets share no item.
ord_disjoint(Set1, Set2) :- ord_divide(Set1, Set2, [], _).

%! ord_intersect(+Set1, +Set2): The sets share an item.
ord_intersect(Set1, Set2) :- \+ ord_disjoint(Set1, Set2).
