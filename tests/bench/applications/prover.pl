% A connection-method prover for first-order logic, with clause form and iterative deepening.
% Exercises unification with the occurs check, copy_term/2 and deep search.

top :-
    findall(Depth, (problem(Formula), proof_depth(Formula, Depth)), Depths),
    Depths == [2, 1, 1, 4, 4, 8].

problem(iff(imp(p, q), imp(not(q), not(p)))).
problem(ex(Y, all(X, imp(f(Y), f(X))))).
problem(not(ex(X, all(Y, iff(in(Y, X), not(in(Y, Y))))))).
problem(imp(and(all(X, all(Y, all(Z, imp(and(r(X, Y), r(Y, Z)), r(X, Z))))),
                and(r(a, b), and(r(b, c), and(r(c, d), and(r(d, e), and(r(e, f), r(f, g))))))),
            r(a, g))).
problem(imp(and(all(X, all(Y, imp(r(X, Y), r(Y, X)))),
                and(all(A, all(B, all(C, imp(and(r(A, B), r(B, C)), r(A, C))))),
                    and(r(a, b), and(r(c, b), and(r(c, d), r(e, d)))))),
            r(a, e))).
problem(imp(and(n(z), all(X, imp(n(X), n(s(X))))), n(s(s(s(s(s(s(s(z)))))))))).

proof_depth(Formula, Depth) :-
    normal(Formula, no, [], Negated, 0, _),
    clauses(Negated, Clauses),
    between(1, 12, Depth),
    member(Start, Clauses),
    all_negative(Start),
    copy_term(Start, Goal),
    refute(Goal, [], Depth, Clauses),
    !.

all_negative([]).
all_negative([no(_)|Ls]) :- all_negative(Ls).

% Negation normal form, with Skolem terms for the existential variables.
normal(not(A), Sign, Vs, F, N0, N) :- !, opposite(Sign, Other), normal(A, Other, Vs, F, N0, N).
normal(imp(A, B), Sign, Vs, F, N0, N) :- !, normal(or(not(A), B), Sign, Vs, F, N0, N).
normal(iff(A, B), Sign, Vs, F, N0, N) :- !, normal(and(imp(A, B), imp(B, A)), Sign, Vs, F, N0, N).
normal(and(A, B), Sign, Vs, F, N0, N) :- !, normal(not(or(not(A), not(B))), Sign, Vs, F, N0, N).
normal(or(A, B), Sign, Vs, F, N0, N) :-
    !,
    normal(A, Sign, Vs, FA, N0, N1),
    normal(B, Sign, Vs, FB, N1, N),
    ( Sign == yes -> F = or(FA, FB) ; F = and(FA, FB) ).
normal(ex(X, A), Sign, Vs, F, N0, N) :- !, normal(not(all(X, not(A))), Sign, Vs, F, N0, N).
normal(all(X, A), yes, Vs, F, N0, N) :- !, copy_term(X-A-Vs, Y-B-Vs), normal(B, yes, [Y|Vs], F, N0, N).
normal(all(X, A), no, Vs, F, N0, N) :-
    !,
    copy_term(X-A-Vs, skolem(N0, Vs)-B-Vs),
    N1 is N0 + 1,
    normal(B, no, Vs, F, N1, N).
normal(Atom, yes, _, yes(Atom), N, N).
normal(Atom, no, _, no(Atom), N, N).

opposite(yes, no).
opposite(no, yes).

clauses(and(A, B), Cs) :- !, clauses(A, As), clauses(B, Bs), append(As, Bs, Cs).
clauses(or(A, B), Cs) :- !, clauses(A, As), clauses(B, Bs), product(As, Bs, Cs).
clauses(Literal, [[Literal]]).

product([], _, []).
product([A|As], Bs, Cs) :- join_each(Bs, A, Cs, Rest), product(As, Bs, Rest).

join_each([], _, Cs, Cs).
join_each([B|Bs], A, [C|Cs], Rest) :- append(A, B, C), join_each(Bs, A, Cs, Rest).

complement(yes(A), no(A)).
complement(no(A), yes(A)).

refute([], _, _, _).
refute([Literal|Rest], Path, Depth, Clauses) :-
    \+ on_path(Path, Literal),
    complement(Literal, Wanted),
    (   member(Earlier, Path),
        unify_with_occurs_check(Earlier, Wanted)
    ;   Depth > 0,
        member(Clause, Clauses),
        \+ \+ member(Wanted, Clause),
        copy_term(Clause, Fresh),
        select(Connected, Fresh, Others),
        unify_with_occurs_check(Connected, Wanted),
        Less is Depth - 1,
        refute(Others, [Literal|Path], Less, Clauses)
    ),
    refute(Rest, Path, Depth, Clauses).

on_path([L|Ls], Literal) :- ( L == Literal -> true ; on_path(Ls, Literal) ).
