% Changing the database while reading it.
:- dynamic item/1, seen/2.

item(1). item(2). item(3).

items :- findall(X, item(X), Xs), writeln(Xs).

tally(K) :- ( retract(seen(K, N)) -> M is N + 1 ; M = 1 ), assertz(seen(K, M)).

main :-
    forall(item(X), (Y is X * 10, assertz(item(Y)))), items,
    forall((item(X), X < 10), retract(item(X))), items,
    asserta(item(first)), items,
    assertz((item(X) :- member(X, [p, q]))), items,
    retract((item(_) :- member(_, _))), items,
    assertz(item(last)), items,
    maplist(tally, [a, b, a, c, a, b]), listing(seen/2),
    recordz(queue, one), recorda(queue, zero), findall(R, recorded(queue, R), Rs), writeln(Rs),
    gensym(node, G1), gensym(node, G2), writeln(G1/G2),
    catch(assertz(main), error(E, _), (print(E), nl)).
:- initialization(main).
