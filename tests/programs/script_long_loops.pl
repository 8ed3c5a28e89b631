% Loops and lists of the sizes that people try first.
count(N, N, Sum, Sum) :- !.
count(I, N, S0, S) :- S1 is S0 + I, J is I + 1, count(J, N, S1, S).

len([], 0).
len([_|T], N) :- len(T, M), N is M + 1.

ackermann(0, N, A) :- !, A is N + 1.
ackermann(M, 0, A) :- !, L is M - 1, ackermann(L, 1, A).
ackermann(M, N, A) :- L is M - 1, K is N - 1, ackermann(M, K, B), ackermann(L, B, A).

scramble(X, Y) :- Y is X * 7919 mod 10007.

main :-
    statistics(cputime, T0), get_time(W0), statistics(runtime, [_, _]),
    count(0, 200000, 0, S), writeln(S),
    numlist(1, 50000, L), len(L, N), writeln(N),
    maplist(scramble, L, M), sort(M, U), length(U, Distinct), writeln(Distinct),
    ackermann(2, 100, A), writeln(A),
    T1 is cputime, get_time(W1), ( T1 >= T0, W1 >= W0 -> writeln(timed) ; true ).
:- initialization(main).
