% One domain with many holes.
:- use_module(library(clpfd)).

shape(Name, Size) :-
    member(Name, [ ascending, descending, scattered, adjacent, unbounded, by_in, with_size, with_offset, union,
                   enumerate(up), enumerate(down), enumerate(ff), enumerate(bisect), enumerate(enum) ]),
    member(Size, [1000, 10000]).

run_shape(union, Size) :- !, post_union(Size, _).
run_shape(enumerate(Option), Size) :-
    !,
    post_union(Size, Var),
    aggregate_all(count, labeling([Option], [Var]), Count),
    Count =:= Size + 1.
run_shape(Name, Size) :-
    High is 2 * Size + 1,
    ( Name == unbounded -> true ; Var in 0..High ),
    ( Name == with_offset -> _ #= Var + 1 ; true ),
    numlist(1, Size, Indexes),
    maplist(add_hole(Name, Size, Var), Indexes).

post_union(Size, Var) :-
    numlist(1, Size, Indexes),
    foldl(add_even_value, Indexes, 0, Domain),
    Var in Domain.

add_even_value(Index, Domain, Domain \/ Value) :- Value is 2 * Index.

add_hole(ascending, _, Var, Index) :- Value is 2 * Index, Var #\= Value.
add_hole(unbounded, Size, Var, Index) :- add_hole(ascending, Size, Var, Index).
add_hole(with_offset, Size, Var, Index) :- add_hole(scattered, Size, Var, Index).
add_hole(descending, Size, Var, Index) :- Value is 2 * (Size + 1 - Index), Var #\= Value.
add_hole(scattered, Size, Var, Index) :- Value is 2 + 2 * (Index * 7919 mod Size), Var #\= Value.
add_hole(adjacent, Size, Var, Index) :- Value is 1 + Index * 7919 mod Size, Var #\= Value.
add_hole(with_size, Size, Var, Index) :- add_hole(scattered, Size, Var, Index), fd_size(Var, _).
add_hole(by_in, _, Var, Index) :- Below is 2 * Index - 1, Above is Below + 2, Var in inf..Below \/ Above..sup.
