% library/clpfd_magic.pl for GNU Prolog's own solver.

top :-
    length(Items, 20),
    fd_domain(Items, 0, 19),
    counts(Items, 0, Items),
    fd_labeling(Items, [variable_method(ff)]),
    !,
    Items = [16, 2, 1|_].

counts([], _, _).
counts([Count|Counts], Value, Items) :-
    occurrences(Items, Value, Sum),
    Count #= Sum,
    Next is Value + 1,
    counts(Counts, Next, Items).

occurrences([], _, 0).
occurrences([Item|Items], Value, Sum + Is) :-
    Item #= Value #<=> Is,
    occurrences(Items, Value, Sum).
