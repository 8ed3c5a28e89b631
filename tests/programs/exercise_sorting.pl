% Four sorts, against the built-in ones.
insert(X, [Y|T], [Y|R]) :- X > Y, !, insert(X, T, R).
insert(X, L, [X|L]).
insertion(L, S) :- foldl(insert, L, [], S).

bubble(L, S) :- append(A, [X,Y|B], L), X > Y, !, append(A, [Y,X|B], M), bubble(M, S).
bubble(L, L).

quick([], []).
quick([P|T], S) :- partition(>(P), T, Lo, Hi), quick(Lo, A), quick(Hi, B), append(A, [P|B], S).

halve([], [], []).
halve([X|T], [X|A], B) :- halve(T, B, A).
merge([], L, L) :- !.
merge(L, [], L) :- !.
merge([X|A], [Y|B], [X|M]) :- X =< Y, !, merge(A, [Y|B], M).
merge(A, [Y|B], [Y|M]) :- merge(A, B, M).
mergesort([], []) :- !.
mergesort([X], [X]) :- !.
mergesort(L, S) :- halve(L, A, B), mergesort(A, SA), mergesort(B, SB), merge(SA, SB, S).

main :-
    L = [31, 4, 15, 9.5, 26, -5, 4, 0],
    forall(member(P, [insertion, bubble, quick, mergesort, msort, sort, sort(0, @>=)]),
           (call(P, L, S), format("~w~20|~w~n", [P, S]))).
:- initialization(main).
