% The magic sequence of length 20, in which item I counts the occurrences of I.
% Exercises reification and long sums.

:- use_module(library(clpfd)).

top :-
    length(Items, 20),
    Items ins 0..19,
    counts(Items, 0, Items),
    labeling([ff], Items),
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
    Item #= Value #<==> Is,
    occurrences(Items, Value, Sum).
