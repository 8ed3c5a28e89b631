% A DPLL satisfiability solver, on random three-literal clauses near the hard ratio.
% Exercises logic variables as truth values, type tests and list filtering under backtracking.

top :-
    findall(Answer, (between(1, 8, Seed), answer(Seed, Answer)), Answers),
    Answers == [yes, yes, no, no, no, yes, no, no].

answer(Seed, Answer) :-
    functor(Variables, v, 36),
    formula(153, Variables, Clauses, Seed),
    ( satisfy(Clauses) -> Answer = yes ; Answer = no ).

formula(0, _, [], _) :- !.
formula(N, Variables, [[A, B, C]|Clauses], S0) :-
    literal(Variables, A, S0, S1), literal(Variables, B, S1, S2), literal(Variables, C, S2, S3),
    M is N - 1,
    formula(M, Variables, Clauses, S3).

literal(Variables, Sign-V, S0, S) :-
    S is S0 * 48271 mod 2147483647,
    I is (S >> 8) mod 36 + 1,
    arg(I, Variables, V),
    ( S /\ 16 =:= 0 -> Sign = true ; Sign = false ).

satisfy(Clauses0) :-
    simplify(Clauses0, Clauses, same, Changed),
    (   Clauses == []
    ->  true
    ;   Changed == changed
    ->  satisfy(Clauses)
    ;   shortest(Clauses, [Sign-V|_]),
        ( V = Sign ; flip(Sign, V) ),
        satisfy(Clauses)
    ).

flip(true, false).
flip(false, true).

shortest([Clause|Clauses], Found) :- ( Clause = [_, _] -> Found = Clause ; Clauses == [] -> Found = Clause ; shortest(Clauses, Found) ).

simplify([], [], Changed, Changed).
simplify([Clause|Clauses], Kept, Changed0, Changed) :-
    (   open_literals(Clause, Open)
    ->  keep(Open, Kept, Rest, Changed0, Changed1),
        simplify(Clauses, Rest, Changed1, Changed)
    ;   simplify(Clauses, Kept, Changed0, Changed)
    ).

keep([Sign-Sign], Rest, Rest, _, changed).
keep([A, B|Ls], [[A, B|Ls]|Rest], Rest, Changed, Changed).

% Fails if the clause is already true.
open_literals([], []).
open_literals([Sign-V|Ls], Open) :-
    (   var(V)
    ->  Open = [Sign-V|Rest], open_literals(Ls, Rest)
    ;   V \== Sign, open_literals(Ls, Open)
    ).
