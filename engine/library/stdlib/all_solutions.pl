%! bagof(+Template, :Goal, -Bag): The solutions of Goal, once for each binding of its free variables; fails if there is none.
:- meta_predicate(bagof(?, ^, ?)).
bagof(Template, Quantified, Bag) :-
    '$check_result_list'(Bag),
    bag_of(Template, Quantified, Bag).

%! setof(+Template, :Goal, -Set): bagof/3, sorted and without duplicates.
:- meta_predicate(setof(?, ^, ?)).
setof(Template, Quantified, Set) :-
    '$check_result_list'(Set),
    bag_of(Template, Quantified, Bag),
    sort(Bag, Set).

bag_of(Template, Quantified, Bag) :-
    '$free_variables'(Template, Quantified, Goal, Witness),
    (   Witness == v
    ->  findall(Template, Goal, Items),
        Items \== [],
        Bag = Items
    ;   findall(Witness-Template, Goal, Pairs),
        '$bags'(Pairs, Bags),
        member(Witness-Bag, Bags)
    ).
