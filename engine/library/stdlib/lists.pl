%! member(?Item, ?List): Item is in List.
member(Item, [First|Rest]) :- member_from(Rest, Item, First).

% Looking one item ahead leaves no choice point on the last.
member_from(_, Item, Item).
member_from([Next|Rest], Item, _) :- member_from(Rest, Item, Next).

%! memberchk(?Item, ?List): The first answer of member/2.
memberchk(Item, List) :-
    '$memberchk'(Item, List, Undecided),
    (   Undecided == [] -> true ; once(member(Item, Undecided)) ).

%! append(?Front, ?Back, ?Whole): Whole is Front followed by Back.
append([], Back, Back).
append([Item|Front], Back, [Item|Whole]) :- append(Front, Back, Whole).

%! append(+Lists, ?Whole): Joins a list of lists.
append(Lists, Whole) :- must_be_list(Lists), append_lists(Lists, Whole).

append_lists([], []).
append_lists([List|Lists], Whole) :- append(List, Rest, Whole), append_lists(Lists, Rest).

%! prefix(?Front, ?Whole): Whole starts with Front.
prefix(Front, Whole) :- append(Front, _, Whole).

%! select(?Item, ?List, ?Rest): Rest is List without one Item.
select(Item, [First|Others], Rest) :- select_from(Others, First, Item, Rest).

select_from(Others, Item, Item, Others).
select_from([Next|Others], Passed, Item, [Passed|Rest]) :- select_from(Others, Next, Item, Rest).

%! selectchk(?Item, ?List, ?Rest): The first answer of select/3.
selectchk(Item, List, Rest) :- select(Item, List, Rest0), !, Rest = Rest0.

%! select(?Old, ?OldList, ?New, ?NewList): The lists differ only in having Old or New at one place.
select(Old, [Old|Rest], New, [New|Rest]).
select(Old, [Item|Olds], New, [Item|News]) :- select(Old, Olds, New, News).

%! selectchk(?Old, ?OldList, ?New, ?NewList): The first answer of select/4.
selectchk(Old, Olds, New, News) :- select(Old, Olds, New, News), !.

%! nextto(?X, ?Y, ?List): Y follows X at once in List.
nextto(X, Y, [X, Y|_]).
nextto(X, Y, [_|Rest]) :- nextto(X, Y, Rest).

%! delete(+List, @Pattern, -Rest): Drops every item that unifies with Pattern.
delete([], _, []).
delete([Item|Items], Pattern, Rest) :-
    (   Item \= Pattern -> Rest = [Item|Rest1] ; Rest = Rest1 ),
    delete(Items, Pattern, Rest1).

%! nth0(?Index, ?List, ?Item): Item is at Index, counted from 0.
nth0(Index, List, Item) :- nth_item(Index, 0, List, Item).

%! nth1(?Index, ?List, ?Item): Item is at Index, counted from 1.
nth1(Index, List, Item) :- nth_item(Index, 1, List, Item).

nth_item(Index, Base, List, Item) :-
    (   integer(Index)
    ->  Skip is Index - Base,
        Skip >= 0,
        item_after(Skip, List, Item)
    ;   var(Index)
    ->  List = [First|Rest],
        each_item(Rest, First, Item, Base, Index)
    ;   type_error(integer, Index)
    ).

item_after(Skip, [First|Rest], Item) :-
    (   Skip =:= 0 -> Item = First ; Left is Skip - 1, item_after(Left, Rest, Item) ).

each_item(_, Item, Item, Index, Index).
each_item([Next|Rest], _, Item, Here, Index) :-
    There is Here + 1,
    each_item(Rest, Next, Item, There, Index).

%! nth0(?Index, ?List, ?Item, ?Rest): nth0/3, where Rest is List without that item.
nth0(Index, List, Item, Rest) :- nth_selection(Index, 0, nonneg, List, Item, Rest).

%! nth1(?Index, ?List, ?Item, ?Rest): nth1/3, where Rest is List without that item.
nth1(Index, List, Item, Rest) :- nth_selection(Index, 1, positive_integer, List, Item, Rest).

nth_selection(Index, Base, Type, List, Item, Rest) :-
    (   var(Index)
    ->  each_selection(List, Item, Rest, Base, Index)
    ;   integer(Index), Index >= Base
    ->  Skip is Index - Base,
        selection_after(Skip, List, Item, Rest)
    ;   type_error(Type, Index)
    ).

selection_after(Skip, [First|Others], Item, Rest) :-
    (   Skip =:= 0
    ->  Item = First,
        Rest = Others
    ;   Left is Skip - 1,
        Rest = [First|Rest1],
        selection_after(Left, Others, Item, Rest1)
    ).

each_selection([Item|Rest], Item, Rest, Index, Index).
each_selection([First|Others], Item, [First|Rest], Here, Index) :-
    There is Here + 1,
    each_selection(Others, Item, Rest, There, Index).

%! last(?List, ?Last): Last ends List.
last([First|Rest], Last) :- last_from(Rest, First, Last).

last_from([], Last, Last).
last_from([Next|Rest], _, Last) :- last_from(Rest, Next, Last).

%! proper_length(@List, -Length): length/2, but fails unless List is a proper list.
proper_length(List, Length) :- '$list_shape'(List, Length0, End), End == [], Length = Length0.

%! same_length(?Xs, ?Ys): The lists have the same length.
same_length([], []).
same_length([_|Xs], [_|Ys]) :- same_length(Xs, Ys).

%! reverse(?List, ?Reversed): The items in the opposite order.
reverse(List, Reversed) :-
    (   is_list(List) -> true ; same_length(List, Reversed) ),
    reverse_onto(List, [], Reversed).

reverse_onto([], Reversed, Reversed).
reverse_onto([Item|Items], Passed, Reversed) :- reverse_onto(Items, [Item|Passed], Reversed).

%! permutation(?Xs, ?Ys): The lists hold the same items, in any order.
permutation(Xs, Ys) :-
    must_be(list_or_partial_list, Xs),
    must_be(list_or_partial_list, Ys),
    same_length(Xs, Ys),
    each_permutation(Xs, Ys).

each_permutation([], []).
each_permutation([X|Xs], [Y|Ys]) :- select_from(Xs, X, Y, Rest), each_permutation(Rest, Ys).

%! flatten(+Nested, -Flat): The items of nested lists, in one list.
flatten(Nested, Flat) :- flatten_onto(Nested, Flat0, []), Flat = Flat0.

flatten_onto(Term, Flat, Tail) :-
    (   var(Term) -> Flat = [Term|Tail]
    ;   Term == [] -> Flat = Tail
    ;   Term = [First|Rest] -> flatten_onto(First, Flat, Middle), flatten_onto(Rest, Middle, Tail)
    ;   Flat = [Term|Tail]
    ).

%! clumped(+Items, -Pairs): Each run of identical items as Item-Count.
clumped([], []).
clumped([Item|Items], [Item-Count|Pairs]) :-
    run_length(Items, Item, 1, Count, Rest),
    clumped(Rest, Pairs).

run_length(Items, Item, Count0, Count, Rest) :-
    (   Items = [Next|Others], Next == Item
    ->  Count1 is Count0 + 1,
        run_length(Others, Item, Count1, Count, Rest)
    ;   Count = Count0,
        Rest = Items
    ).

%! max_member(-Max, +List): The last item in the standard order.
max_member(Max, List) :- max_member(system:(@=<), Max, List).

%! min_member(-Min, +List): The first item in the standard order.
min_member(Min, List) :- min_member(system:(@=<), Min, List).

%! max_member(:AtMost, -Max, +List): The greatest item by an order such as `@=<`.
max_member(AtMost, Max, List) :-
    must_be_list(List),
    List = [First|Rest],
    foldl(system:keep_greater(AtMost), Rest, First, Max).

%! min_member(:AtMost, -Min, +List): The least item by an order such as `@=<`.
min_member(AtMost, Min, List) :-
    must_be_list(List),
    List = [First|Rest],
    foldl(system:keep_lesser(AtMost), Rest, First, Min).

keep_greater(AtMost, Item, Best0, Best) :- ( call(AtMost, Item, Best0) -> Best = Best0 ; Best = Item ).

keep_lesser(AtMost, Item, Best0, Best) :- ( call(AtMost, Best0, Item) -> Best = Best0 ; Best = Item ).

%! sum_list(+Numbers, -Sum): Adds up a list.
sum_list(Numbers, Sum) :- must_be_list(Numbers), sum_from(Numbers, 0, Sum).

sum_from([], Sum, Sum).
sum_from([X|Xs], Sum0, Sum) :- Sum1 is Sum0 + X, sum_from(Xs, Sum1, Sum).

%! sumlist(+Numbers, -Sum): sum_list/2.
sumlist(Numbers, Sum) :- sum_list(Numbers, Sum).

%! max_list(+Numbers, -Max): The greatest number; fails on [].
max_list(Numbers, Max) :- must_be_list(Numbers), Numbers = [X|Xs], max_from(Xs, X, Max).

max_from([], Max, Max).
max_from([X|Xs], Max0, Max) :- Max1 is max(Max0, X), max_from(Xs, Max1, Max).

%! min_list(+Numbers, -Min): The least number; fails on [].
min_list(Numbers, Min) :- must_be_list(Numbers), Numbers = [X|Xs], min_from(Xs, X, Min).

min_from([], Min, Min).
min_from([X|Xs], Min0, Min) :- Min1 is min(Min0, X), min_from(Xs, Min1, Min).

%! numlist(+Low, +High, -List): The integers from Low to High; fails if High is less.
numlist(Low, High, List) :-
    (   integer(Low), integer(High) -> true ; must_be(integer, Low), must_be(integer, High) ),
    Low =< High,
    integers_up_to(Low, High, List).

integers_up_to(Low, High, [Low|Rest]) :-
    (   Low < High -> Next is Low + 1, integers_up_to(Next, High, Rest) ; Rest = [] ).

%! is_set(@List): List is a proper list, and no two items are identical.
is_set(List) :- proper_length(List, Length), sort(List, Set), length(Set, Length).

%! list_to_set(+List, -Set): Keeps the first of identical items.
list_to_set(List, Set) :-
    must_be_list(List),
    number_items(List, 1, Numbered),
    sort(2, @<, Numbered, Firsts),
    keysort(Firsts, InOrder),
    pairs_values(InOrder, Set).

number_items([], _, []).
number_items([Item|Items], N, [N-Item|Pairs]) :- Next is N + 1, number_items(Items, Next, Pairs).

%! intersection(+Xs, +Ys, -Common): The items of Xs that are in Ys.
intersection(Xs, Ys, Common) :- must_be_list(Xs), split_by_membership(Xs, Ys, Common, _, []).

%! union(+Xs, +Ys, -Union): The items of Xs that are not in Ys, then Ys.
union(Xs, Ys, Union) :- must_be_list(Xs), split_by_membership(Xs, Ys, _, Union, Ys).

%! subtract(+Xs, +Ys, -Rest): The items of Xs that are not in Ys.
subtract(Xs, Ys, Rest) :- must_be_list(Xs), split_by_membership(Xs, Ys, _, Rest, []).

%! subset(+Xs, +Ys): Every item of Xs is in Ys.
subset(Xs, Ys) :- subtract(Xs, Ys, []).

split_by_membership([], _, [], Tail, Tail).
split_by_membership([X|Xs], Ys, In, Out, Tail) :-
    (   memberchk(X, Ys) -> In = [X|In1], Out = Out1 ; In = In1, Out = [X|Out1] ),
    split_by_membership(Xs, Ys, In1, Out1, Tail).

%! predsort(:Compare, +List, -Sorted): Sorts by call(Compare, Order, X, Y), and drops items that compare `=`.
:- meta_predicate(predsort(3, ?, ?)).
predsort(Compare, List, Sorted) :-
    must_be_list(List),
    length(List, Length),
    sort_front(Length, Compare, List, _, Sorted0),
    Sorted = Sorted0.

sort_front(Length, Compare, List, Rest, Sorted) :-
    (   Length >= 2
    ->  Half is Length // 2,
        Others is Length - Half,
        sort_front(Half, Compare, List, Middle, Xs),
        sort_front(Others, Compare, Middle, Rest, Ys),
        merge_by(Xs, Ys, Compare, Sorted)
    ;   Length =:= 1
    ->  List = [Item|Rest],
        Sorted = [Item]
    ;   Sorted = []
    ).

merge_by(Xs, Ys, Compare, Merged) :-
    (   Xs == [] -> Merged = Ys
    ;   Ys == [] -> Merged = Xs
    ;   Xs = [X|_],
        Ys = [Y|_],
        call(Compare, Order, X, Y),
        merge_step(Order, Xs, Ys, Compare, Merged)
    ).

merge_step(<, [X|Xs], Ys, Compare, [X|Merged]) :- merge_by(Xs, Ys, Compare, Merged).
merge_step(=, Xs, [_|Ys], Compare, Merged) :- merge_step(<, Xs, Ys, Compare, Merged).
merge_step(>, Xs, [Y|Ys], Compare, [Y|Merged]) :- merge_by(Xs, Ys, Compare, Merged).
