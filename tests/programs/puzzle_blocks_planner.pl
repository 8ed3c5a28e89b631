% A STRIPS planner for the blocks world.
block(a). block(b). block(c).

action(move(B, From, To), [clear(B), on(B, From), clear(To)], [on(B, To), clear(From)],
       [on(B, From), clear(To)]) :-
    block(B), place(From), place(To), B \= From, B \= To, From \= To.

place(P) :- block(P).
place(P) :- member(P, [p, q, r]).

plan(State, Goal, []) :- subset(Goal, State).
plan(State, Goal, [A|As]) :-
    action(A, Pre, Add, Del),
    subset(Pre, State),
    subtract(State, Del, Kept), union(Add, Kept, Next),
    plan(Next, Goal, As).

main :-
    Start = [on(c, a), on(a, p), on(b, r), clear(c), clear(b), clear(q)],
    length(Plan, _), plan(Start, [on(a, b), on(b, c)], Plan), !,
    forall(member(move(B, F, T), Plan), format("move ~a from ~a to ~a~n", [B, F, T])).
:- initialization(main, main).
