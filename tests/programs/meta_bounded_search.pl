% Taming left recursion with limits.
married(ann, bob).
married(X, Y) :- married(Y, X).

loop :- loop.

solve(true, _) :- !.
solve((A, B), D) :- !, solve(A, D), solve(B, D).
solve(G, D) :- D > 0, E is D - 1, clause(G, B), solve(B, E).

deepening(G, D) :- between(1, inf, D), solve(G, D).

main :-
    once(deepening(married(bob, W), D)), writeln(W-D),
    findall(X-Y, solve(married(X, Y), 4), Pairs), writeln(Pairs),
    call_with_depth_limit(married(cy, _), 10, R1), writeln(R1),
    call_with_inference_limit(loop, 10000, R2), writeln(R2),
    call_with_inference_limit(true, 10000, R3), writeln(R3),
    once(findnsols(3, P, married(P, _), First)), writeln(First).
:- initialization(main).
