% Difference lists: concatenation, queues and the Dutch flag.
concat(A-B, B-C, A-C).

empty(q(0, Q, Q)).
enqueue(X, q(N, F, [X|B]), q(s(N), F, B)).
dequeue(X, q(s(N), [X|F], B), q(N, F, B)).

flag([], R-R, W-W, B-B).
flag([red(X)|T], [red(X)|R]-R0, W, B) :- flag(T, R-R0, W, B).
flag([white(X)|T], R, [white(X)|W]-W0, B) :- flag(T, R, W-W0, B).
flag([blue(X)|T], R, W, [blue(X)|B]-B0) :- flag(T, R, W, B-B0).

main :-
    concat([a,b|X]-X, [c|Y]-Y, L-[]), writeln(L),
    empty(Q0), foldl(enqueue, [1,2,3], Q0, Q1),
    dequeue(A, Q1, Q2), enqueue(4, Q2, Q3), dequeue(B, Q3, Q4),
    portray_clause(state(A, B, Q4)),
    flag([red(1), blue(2), white(3), red(4), blue(5)], Rs-Ws, Ws-Bs, Bs-[]),
    writeln(Rs).
:- initialization(main).
