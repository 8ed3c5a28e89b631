% Rules that match without binding the caller's variables.
size([], N) => N = 0.
size([_|T], N) => size(T, M), N is M + 1.

sign(X, S), X > 0 => S = positive.
sign(X, S), X < 0 => S = negative.
sign(_, S) => S = zero.

same(X, X) => writeln(identical).
same(_, _) => writeln(different).

main :-
    size([a, b, c], N), writeln(N),
    maplist(sign, [3, -1, 0], Signs), writeln(Signs),
    same(A, A), same(A, _), same(f(1), f(1)),
    catch(size(oops, 0), error(existence_error(Kind, _), _), writeln(Kind)),
    forall(member(G, [f(X, Y) =@= f(Y, X), f(X, X) =@= f(X, Y), subsumes_term(f(_), f(a)),
                      subsumes_term(f(a), f(_)), ?=(a, b), ?=(X, Y)]),
           ( G -> writeln(yes) ; writeln(no) )).
:- initialization(main).
