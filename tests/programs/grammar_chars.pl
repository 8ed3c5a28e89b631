% Grammars over lists of characters.
:- set_prolog_flag(double_quotes, chars).

seq([]) --> [].
seq([X|Xs]) --> [X], seq(Xs).

... --> [] | [_], ... .

palindrome --> [] | [_].
palindrome --> [X], palindrome, [X].

abc(N) --> count(a, N), count(b, N), count(c, N).
count(_, 0) --> [].
count(X, s(N)) --> [X], count(X, N).

balanced --> [] ; "(", balanced, ")", balanced.

check(G, Cs) :- ( phrase(G, Cs) -> R = yes ; R = no ), format("~s ~w~n", [Cs, R]).

:- check(palindrome, "racecar"), check(abc(_), "aabbcc"), check(abc(_), "aabbc").
:- check(balanced, "(()())"), check((..., "lo", ...), "hello").
:- forall(phrase((seq(A), "-", seq(B)), "a-b-c"), writeln(A+B)).
:- length(L, 6), forall(phrase(balanced, L), format("~s~n", [L])).
