% Many backtrackable global variables, and a lexicographic order on long lists.
:- use_module(library(clpfd)).

shape(Name, Size) :- member(Name, [b_setval, lex_chain]), member(Size, [1000, 10000]).

run_shape(b_setval, Size) :- numlist(1, Size, Indexes), maplist(set_global, Indexes).
run_shape(lex_chain, Size) :-
    length(Xs, Size), length(Ys, Size), Xs ins 0..1, Ys ins 0..1,
    lex_chain([Xs, Ys]),
    maplist(bind_to_zero, Xs, Ys).

set_global(Index) :- atom_concat(key, Index, Key), b_setval(Key, Index), b_getval(Key, Index).

bind_to_zero(0, 0).
