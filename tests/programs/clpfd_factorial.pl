% One relation, run in each direction.
:- use_module(library(clpfd)).

factorial(0, 1).
factorial(N, F) :- N #> 0, M #= N - 1, F #= N * G, factorial(M, G).

main :-
    factorial(30, F), writeln(F), once(factorial(N, 3628800)), writeln(N),
    ( factorial(_, 100) -> writeln(yes) ; writeln(no) ),
    findall(A-B, limit(5, factorial(A, B)), Pairs), writeln(Pairs).

:- initialization(main).
