%! maplist(:Goal, ?As): Calls Goal on each item.
:- meta_predicate(maplist(1, ?)).
maplist(_, []).
maplist(Goal, [A|As]) :-
    call(Goal, A),
    maplist(Goal, As).

%! maplist(:Goal, ?As, ?Bs): Calls Goal on the items of two lists in step.
:- meta_predicate(maplist(2, ?, ?)).
maplist(_, [], []).
maplist(Goal, [A|As], [B|Bs]) :-
    call(Goal, A, B),
    maplist(Goal, As, Bs).

%! maplist(:Goal, ?As, ?Bs, ?Cs): Calls Goal on the items of three lists in step.
:- meta_predicate(maplist(3, ?, ?, ?)).
maplist(_, [], [], []).
maplist(Goal, [A|As], [B|Bs], [C|Cs]) :-
    call(Goal, A, B, C),
    maplist(Goal, As, Bs, Cs).

%! maplist(:Goal, ?As, ?Bs, ?Cs, ?Ds): Calls Goal on the items of four lists in step.
:- meta_predicate(maplist(4, ?, ?, ?, ?)).
maplist(_, [], [], [], []).
maplist(Goal, [A|As], [B|Bs], [C|Cs], [D|Ds]) :-
    call(Goal, A, B, C, D),
    maplist(Goal, As, Bs, Cs, Ds).

%! foldl(:Goal, ?As, +V0, -V): Folds from the left with call(Goal, A, V0, V1).
:- meta_predicate(foldl(3, ?, ?, ?)).
foldl(_, [], V, V).
foldl(Goal, [A|As], V0, V) :-
    call(Goal, A, V0, V1),
    foldl(Goal, As, V1, V).

%! foldl(:Goal, ?As, ?Bs, +V0, -V): foldl/4 on two lists in step.
:- meta_predicate(foldl(4, ?, ?, ?, ?)).
foldl(_, [], [], V, V).
foldl(Goal, [A|As], [B|Bs], V0, V) :-
    call(Goal, A, B, V0, V1),
    foldl(Goal, As, Bs, V1, V).

%! foldl(:Goal, ?As, ?Bs, ?Cs, +V0, -V): foldl/4 on three lists in step.
:- meta_predicate(foldl(5, ?, ?, ?, ?, ?)).
foldl(_, [], [], [], V, V).
foldl(Goal, [A|As], [B|Bs], [C|Cs], V0, V) :-
    call(Goal, A, B, C, V0, V1),
    foldl(Goal, As, Bs, Cs, V1, V).

%! foldl(:Goal, ?As, ?Bs, ?Cs, ?Ds, +V0, -V): foldl/4 on four lists in step.
:- meta_predicate(foldl(6, ?, ?, ?, ?, ?, ?)).
foldl(_, [], [], [], [], V, V).
foldl(Goal, [A|As], [B|Bs], [C|Cs], [D|Ds], V0, V) :-
    call(Goal, A, B, C, D, V0, V1),
    foldl(Goal, As, Bs, Cs, Ds, V1, V).

%! scanl(:Goal, ?As, +V0, -Values): V0, and each value that foldl/4 passes through.
:- meta_predicate(scanl(3, ?, ?, ?)).
scanl(_, [], V, [V]).
scanl(Goal, [A|As], V0, [V0|Vs]) :-
    call(Goal, A, V0, V1),
    scanl(Goal, As, V1, Vs).

%! scanl(:Goal, ?As, ?Bs, +V0, -Values): scanl/4 on two lists in step.
:- meta_predicate(scanl(4, ?, ?, ?, ?)).
scanl(_, [], [], V, [V]).
scanl(Goal, [A|As], [B|Bs], V0, [V0|Vs]) :-
    call(Goal, A, B, V0, V1),
    scanl(Goal, As, Bs, V1, Vs).

%! scanl(:Goal, ?As, ?Bs, ?Cs, +V0, -Values): scanl/4 on three lists in step.
:- meta_predicate(scanl(5, ?, ?, ?, ?, ?)).
scanl(_, [], [], [], V, [V]).
scanl(Goal, [A|As], [B|Bs], [C|Cs], V0, [V0|Vs]) :-
    call(Goal, A, B, C, V0, V1),
    scanl(Goal, As, Bs, Cs, V1, Vs).

%! scanl(:Goal, ?As, ?Bs, ?Cs, ?Ds, +V0, -Values): scanl/4 on four lists in step.
:- meta_predicate(scanl(6, ?, ?, ?, ?, ?, ?)).
scanl(_, [], [], [], [], V, [V]).
scanl(Goal, [A|As], [B|Bs], [C|Cs], [D|Ds], V0, [V0|Vs]) :-
    call(Goal, A, B, C, D, V0, V1),
    scanl(Goal, As, Bs, Cs, Ds, V1, Vs).

%! include(:Test, +List, -Passed): The items that pass Test.
:- meta_predicate(include(1, ?, ?)).
include(_, [], []).
include(Test, [X|Xs], Passed) :-
    (   call(Test, X) -> Passed = [X|Rest] ; Passed = Rest ),
    include(Test, Xs, Rest).

%! exclude(:Test, +List, -Failed): The items that fail Test.
:- meta_predicate(exclude(1, ?, ?)).
exclude(_, [], []).
exclude(Test, [X|Xs], Failed) :-
    (   call(Test, X) -> Failed = Rest ; Failed = [X|Rest] ),
    exclude(Test, Xs, Rest).

%! partition(:Test, +List, -Passed, -Failed): include/3 and exclude/3 at once.
:- meta_predicate(partition(1, ?, ?, ?)).
partition(_, [], [], []).
partition(Test, [X|Xs], Passed, Failed) :-
    (   call(Test, X)
    ->  Passed = [X|Passed1], Failed = Failed1
    ;   Passed = Passed1, Failed = [X|Failed1]
    ),
    partition(Test, Xs, Passed1, Failed1).

%! partition(:Goal, +List, -Less, -Equal, -Greater): Divides a list by the Order of call(Goal, Item, Order).
:- meta_predicate(partition(2, ?, ?, ?, ?)).
partition(_, [], [], [], []).
partition(Goal, [X|Xs], Less, Equal, Greater) :-
    call(Goal, X, Order),
    (   Order == (<) -> Less = [X|Less1], Equal = Equal1, Greater = Greater1
    ;   Order == (=) -> Less = Less1, Equal = [X|Equal1], Greater = Greater1
    ;   Order == (>) -> Less = Less1, Equal = Equal1, Greater = [X|Greater1]
    ;   must_be(oneof([<, =, >]), Order)
    ),
    partition(Goal, Xs, Less1, Equal1, Greater1).

%! convlist(:Goal, +List, -Results): maplist/3 that skips the items on which Goal fails.
:- meta_predicate(convlist(2, ?, ?)).
convlist(_, [], []).
convlist(Goal, [X|Xs], Results) :-
    (   call(Goal, X, Y) -> Results = [Y|Rest] ; Results = Rest ),
    convlist(Goal, Xs, Rest).
