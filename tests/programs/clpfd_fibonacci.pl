% Fibonacci numbers through zcompare/3, and Euclid's algorithm.
:- use_module(library(clpfd)).

fibonacci(N, F) :- zcompare(Order, N, 0), fibonacci(Order, N, 0, 1, F).
fibonacci(=, _, F, _, F).
fibonacci(>, N, A, B, F) :- M #= N - 1, C #= A + B, zcompare(Order, M, 0), fibonacci(Order, M, B, C, F).

euclid(A, 0, A).
euclid(A, B, G) :- B #> 0, R #= A mod B, euclid(B, R, G).

main :- fibonacci(100, F), writeln(F), once(fibonacci(N, 144)), writeln(N), euclid(1071, 462, G), writeln(G).

:- initialization(main).
