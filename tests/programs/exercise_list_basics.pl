% The first list exercises of a course, with names that the library also has.
last([X], X).
last([_|T], X) :- last(T, X).

element_at(X, [X|_], 1).
element_at(X, [_|T], K) :- K > 1, K1 is K - 1, element_at(X, T, K1).

reverse(L, R) :- reverse(L, [], R).
reverse([], Acc, Acc).
reverse([H|T], Acc, R) :- reverse(T, [H|Acc], R).

palindrome(L) :- reverse(L, L).

flatten(X, [X]) :- \+ is_list(X).
flatten([], []).
flatten([H|T], F) :- flatten(H, FH), flatten(T, FT), append(FH, FT, F).

try(G) :- ( G -> print(G) ; write(no) ), nl.

:- try(last([a,b,c], _)).
:- try(element_at(_, [a,b,c,d], 3)).
:- try(element_at(_, [a,b], 3)).
:- try(reverse([1,2,3], _)).
:- try(palindrome([x,a,m,a,x])).
:- try(flatten([a,[b,[c,d],e],[]], _)).
