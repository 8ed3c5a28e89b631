%! expand_term(+Term, -Expanded): Applies term_expansion/2,4, the grammar rules and goal_expansion/2,4.
expand_term(Term, Expanded) :-
    '$expand_source'(Term, Source),
    '$translate_rules'(Source, Clauses),
    Expanded = Clauses.

%! expand_goal(+Goal, -Expanded): Applies goal_expansion/2 to a body and its parts.
expand_goal(Goal, Expanded) :-
    (   '$expands_goals'
    ->  '$expand_goal'(Goal, [], Result),
        Expanded = Result
    ;   Expanded = Goal
    ).

% A library asks for its own expansions with a fact '$expansion'(What).
'$expands_goals' :- '$head_property'(goal_expansion(_, _), interpreted), !.
'$expands_goals' :- '$head_property'(goal_expansion(_, _, _, _), interpreted), !.
'$expands_goals' :- clause('$expansion'(function(_)), true), !.

% The hooks of arity 4 come first. They get no layout terms.
'$expansion_hook'(Name, Term, Expanded) :-
    ( Hook =.. [Name, Term, _, Expanded, _] ; Hook =.. [Name, Term, Expanded] ),
    '$head_property'(Hook, interpreted),
    call(user:Hook).

'$goal_expansion'(Goal, Next) :-
    '$expansion_hook'(goal_expansion, Goal, Next).
'$goal_expansion'(Goal, Next) :-
    function_expansion(Goal, Next).

% The loader translates grammar rules itself, so they stay unless their goals must be expanded.
'$expand_source'(Term, Expanded) :-
    (   nonvar(Term),
        '$expansion_hook'(term_expansion, Term, Rewritten)
    ->  true
    ;   nonvar(Term), test_fact(Term, Fact)
    ->  Rewritten = Fact
    ;   Rewritten = Term
    ),
    (   '$expands_goals'
    ->  '$translate_rules'(Rewritten, Clauses),
        '$expand_bodies'(Clauses, Expanded)
    ;   Expanded = Rewritten
    ).

'$translate_rules'(Term, Translated) :-
    (   nonvar(Term), Term = [First|Rest]
    ->  Translated = [Clause|Clauses],
        '$translate_rules'(First, Clause),
        '$translate_rules'(Rest, Clauses)
    ;   dcg_translate_rule(Term, Clause)
    ->  Translated = Clause
    ;   Translated = Term
    ).

'$expand_bodies'(Term, Expanded) :-
    (   var(Term)
    ->  Expanded = Term
    ;   Term = [First|Rest]
    ->  Expanded = [Clause|Clauses],
        '$expand_bodies'(First, Clause),
        '$expand_bodies'(Rest, Clauses)
    ;   '$with_body'(Term, Body, Expanded, NewBody)
    ->  '$expand_goal'(Body, [], NewBody)
    ;   Expanded = Term
    ).

'$with_body'((Head :- Body), Body, (Head :- New), New).
'$with_body'((Head => Body), Body, (Head => New), New).
'$with_body'((:- Body), Body, (:- New), New).

% Done holds the goals whose expansion this one came from, which are not expanded again.
'$expand_goal'(Goal, Done, Expanded) :-
    (   var(Goal)
    ->  Expanded = Goal
    ;   \+ ( member(Earlier, Done), Earlier == Goal ),
        '$goal_expansion'(Goal, Next)
    ->  '$expand_goal'(Next, [Goal|Done], Expanded)
    ;   '$subgoals'(Goal, Expanded, Pairs)
    ->  '$expand_subgoals'(Pairs, Done)
    ;   Expanded = Goal
    ).

'$expand_subgoals'([], _).
'$expand_subgoals'([Goal-Expanded|Pairs], Done) :-
    '$expand_goal'(Goal, Done, Expanded),
    '$expand_subgoals'(Pairs, Done).

'$subgoals'((A, B), (X, Y), [A-X, B-Y]).
'$subgoals'((A ; B), (X ; Y), [A-X, B-Y]).
'$subgoals'((A -> B), (X -> Y), [A-X, B-Y]).
'$subgoals'((A *-> B), (X *-> Y), [A-X, B-Y]).
'$subgoals'(\+ A, \+ X, [A-X]).
'$subgoals'(V^A, V^X, [A-X]).
'$subgoals'(call(A), call(X), [A-X]).
'$subgoals'(M:A, M:X, [A-X]) :- M == user.
'$subgoals'(not(A), not(X), [A-X]).
'$subgoals'(findall(T, A, L, R), findall(T, X, L, R), [A-X]).
'$subgoals'(aggregate_all(T, A, R), aggregate_all(T, X, R), [A-X]).
'$subgoals'(call_cleanup(A, B), call_cleanup(X, Y), [A-X, B-Y]).
'$subgoals'(setup_call_cleanup(A, B, C), setup_call_cleanup(X, Y, Z), [A-X, B-Y, C-Z]).
'$subgoals'(once(A), once(X), [A-X]).
'$subgoals'(ignore(A), ignore(X), [A-X]).
'$subgoals'(forall(A, B), forall(X, Y), [A-X, B-Y]).
'$subgoals'(catch(A, Ball, B), catch(X, Ball, Y), [A-X, B-Y]).
'$subgoals'(findall(T, A, L), findall(T, X, L), [A-X]).
'$subgoals'(bagof(T, A, L), bagof(T, X, L), [A-X]).
'$subgoals'(setof(T, A, L), setof(T, X, L), [A-X]).

% These predicates are primitives.
:- meta_predicate(phrase(//, ?)).
:- meta_predicate(phrase(//, ?, ?)).
