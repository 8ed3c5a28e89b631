% Higher-order programming with library(yall).
:- use_module(library(yall)).
:- use_module(library(apply)).

compose(F, G, X, Z) :- call(F, X, Y), call(G, Y, Z).

iterate(0, _, X, X) :- !.
iterate(N, F, X, Z) :- call(F, X, Y), M is N - 1, iterate(M, F, Y, Z).

main :-
    numlist(1, 8, L),
    maplist([X, Y]>>(Y is X * X), L, Squares), writeln(Squares),
    partition([X]>>(X mod 2 =:= 0), L, Even, Odd), writeln(Even-Odd),
    partition([X, O]>>compare(O, X, 4), L, Less, Equal, More), writeln([Less, Equal, More]),
    foldl([X, A, B]>>(B is A * X), L, 1, Product), writeln(Product),
    scanl([X, A, B]>>(B is A + X), L, 0, Running), writeln(Running),
    N = 10, maplist({N}/[X, Y]>>(Y is X + N), Odd, Shifted), writeln(Shifted),
    maplist([X, Y, X-Y]>>true, Even, Odd, Zipped), writeln(Zipped),
    iterate(5, compose(succ, [X, Y]>>(Y is 2 * X)), 0, R), writeln(R),
    maplist(maplist(succ), [[1, 2], [3]], Nested), writeln(Nested),
    Add = plus(1), apply(Add, [2, Three]), writeln(Three).
:- initialization(main).
