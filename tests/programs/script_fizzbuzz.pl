#!/usr/bin/env swipl
% FizzBuzz and a song, as a script.
:- initialization(main, main).

word(N, 'FizzBuzz') :- 0 is N mod 15, !.
word(N, 'Fizz') :- 0 is N mod 3, !.
word(N, 'Buzz') :- 0 is N mod 5, !.
word(N, N).

bottles(0, "no more bottles") :- !.
bottles(1, "1 bottle") :- !.
bottles(N, S) :- format(string(S), "~d bottles", N).

sing(0) :- !.
sing(N) :-
    M is N - 1, bottles(N, Now), bottles(M, Then),
    format("~s of beer; take one down, ~s.~n", [Now, Then]), sing(M).

main :-
    forall(between(1, 15, N), (word(N, W), write(W), ( N < 15 -> write(', ') ; nl ))),
    sing(3).
