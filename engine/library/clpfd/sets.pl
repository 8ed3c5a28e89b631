% An FD set is a domain as fd_dom/2 writes it, so equal sets are identical terms.

%! fd_set(?Var, -Set): The variable's values.
fd_set(Var, Set) :- fd_dom(Var, Set).
%! in_set(?Var, +Set): As in/2.
Var in_set Set :- Var in Set.
%! range_to_fdset(+Domain, -Set): The values of a domain.
range_to_fdset(Domain, Set) :- '$fd_complement'(Domain, Others), '$fd_complement'(Others, Set).
%! fdset_to_range(+Set, -Domain): The set as a domain.
fdset_to_range(Set, Domain) :- ( Set = Value..Value -> Domain = Value ; Domain = Set ).
%! is_fdset(@Term): The term is an FD set.
is_fdset(Term) :- ground(Term), catch(range_to_fdset(Term, Term), error(_, _), fail).
%! empty_fdset(?Set): The set is empty.
empty_fdset(1..0).
%! empty_interval(+Low, +High): No integer lies from Low to High.
empty_interval(Low, High) :- ( ( Low == sup ; High == inf ) -> true ; range_to_fdset(Low..High, 1..0) ).
%! fdset_interval(?Set, ?Low, ?High): The set is the integers from Low to High, and is not empty.
fdset_interval(Low..High, Low, High) :- \+ empty_interval(Low, High).
%! fdset_singleton(?Set, ?Value): The set has this one value.
fdset_singleton(Value..Value, Value).
%! fdset_parts(?Set, ?Low, ?High, ?Rest): The set's first range, and the rest of it.
fdset_parts(Set, Low, High, Rest) :-
    ( var(Set) -> range_to_fdset(Low..High \/ Rest, Set) ; true ),
    '$fd_ranges'(Set, [Low-High|_]),
    fdset_subtract(Set, Low..High, Rest).
%! fdset_min(+Set, -Low): The least value.
fdset_min(Set, Low) :- '$fd_ranges'(Set, [Low-_|_]).
%! fdset_max(+Set, -High): The greatest value.
fdset_max(Set, High) :- '$fd_ranges'(Set, Ranges), last(Ranges, _-High).
%! fdset_size(+Set, -Size): How many values there are, or sup.
fdset_size(Set, Size) :- ( Var in Set -> fd_size(Var, Size) ; Size = 0 ).
%! list_to_fdset(+Integers, -Set): The set of a list's values.
list_to_fdset(Integers, Set) :- must_be(list(integer), Integers), fdset_union(Integers, Set).
%! fdset_to_list(+Set, -Integers): The values of a finite set, rising.
fdset_to_list(Set, Integers) :- findall(Value, fdset_member(Value, Set), Integers).
%! fdset_member(?Value, +Set): The value is in the set.
fdset_member(Value, Set) :- Value in Set, indomain(Value).
%! fdset_eq(+A, +B): The sets are equal.
fdset_eq(A, B) :- range_to_fdset(A, Set), range_to_fdset(B, Set).
%! fdset_subset(+A, +B): Each value of A is in B.
fdset_subset(A, B) :- fdset_subtract(A, B, 1..0).
%! fdset_disjoint(+A, +B): The sets share no value.
fdset_disjoint(A, B) :- fdset_intersection(A, B, 1..0).
%! fdset_intersect(+A, +B): The sets share a value.
fdset_intersect(A, B) :- \+ fdset_disjoint(A, B).
%! fdset_complement(+Set, -Others): The integers that are not in the set.
fdset_complement(Set, Others) :- '$fd_complement'(Set, Others).
%! fdset_union(+A, +B, -Set): The values of either.
fdset_union(A, B, Set) :- range_to_fdset(A \/ B, Set).
%! fdset_union(+Sets, -Set): The values of any.
fdset_union(Sets, Set) :- foldl(system:fd_joined, Sets, 1..0, Domain), range_to_fdset(Domain, Set).
%! fdset_intersection(+A, +B, -Set): The values of both.
fdset_intersection(A, B, Set) :- '$fd_complement'(B, Others), fdset_subtract(A, Others, Set).
%! fdset_subtract(+A, +B, -Set): The values of A that are not in B.
fdset_subtract(A, B, Set) :- '$fd_complement'(A, Others), '$fd_complement'(Others \/ B, Set).
%! fdset_add_element(+Set0, +Value, -Set): The set with the value.
fdset_add_element(Set0, Value, Set) :- fdset_union(Set0, Value, Set).
%! fdset_del_element(+Set0, +Value, -Set): The set without the value.
fdset_del_element(Set0, Value, Set) :- fdset_subtract(Set0, Value, Set).

fd_joined(Set, Others, Others \/ Set).
