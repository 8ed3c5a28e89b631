% Sets as plain lists and as ordered lists.
show(Name, Goal) :- call(Goal, R), format("~w: ~q~n", [Name, R]).

yes_no(Goal) :- ( Goal -> A = yes ; A = no ), format("~q ~w~n", [Goal, A]).

main :-
    A = [c,a,d,b,a], B = [d,e,a],
    show(set, list_to_set(A)),
    show(union, union(A, B)),
    show(intersection, intersection(A, B)),
    show(subtract, subtract(A, B)),
    show(delete, delete(A, a)),
    list_to_ord_set(A, OA), list_to_ord_set(B, OB),
    show(ord_union, ord_union(OA, OB)),
    show(ord_subtract, ord_subtract(OA, OB)),
    show(ord_symdiff, ord_symdiff(OA, OB)),
    show(ord_add, ord_add_element(OB, b)),
    show(big_union, ord_union([[a], [z], OB])),
    yes_no(subset([a,e], B)), yes_no(is_set(A)),
    yes_no(ord_memberchk(c, OA)), yes_no(ord_disjoint(OA, OB)).
:- initialization(main).
