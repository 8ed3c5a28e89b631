%! gensym(+Base, -Atom): Base followed by 1, then by 2 in the next call, and so on.
gensym(Base, Atom) :-
    gensym_counts(Base, Last, Others),
    Next is Last + 1,
    nb_setval('$gensym', [Base-Next|Others]),
    atom_concat(Base, Next, Atom).

gensym_counts(Base, Last, Others) :-
    must_be(atomic, Base),
    (   nb_current('$gensym', Counts) -> true ; Counts = [] ),
    (   selectchk(Base-Last, Counts, Others) -> true ; Last = 0, Others = Counts ).

%! reset_gensym(+Base): Starts Base from 1 again.
reset_gensym(Base) :- gensym_counts(Base, _, Others), nb_setval('$gensym', Others).

%! reset_gensym: Starts every base from 1 again.
reset_gensym :- nb_setval('$gensym', []).
