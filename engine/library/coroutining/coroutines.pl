% The machine calls this for the attributed variables that have been bound. The oldest goes first.
'$wake'('$wakeup'(Attributes, Value, Earlier)) :-
    ( Earlier == [] -> true ; '$wake'(Earlier) ),
    '$run_hooks'(Attributes, Value).

'$run_hooks'(att(Key, Attribute, Rest), Value) :-
    (   Rest == []
    ->  '$unify_hook'(Key, Attribute, Value)
    ;   '$unify_hook'(Key, Attribute, Value),
        '$run_hooks'(Rest, Value)
    ).

% The keys that are integers are listed in attributes.hpp.
'$unify_hook'(0, Constraints, Value) :- !, '$dif_wake'(Constraints, Value).
'$unify_hook'(1, State, Value) :- !, '$fd_wake'(State, Value).
'$unify_hook'(2, Propagators, _) :- !, '$fd_continue'(Propagators).
'$unify_hook'(freeze, Goals, Value) :- !, ( var(Value) -> '$suspend'(Value, freeze, Goals) ; '$thaw'(Goals) ).
'$unify_hook'(when, Waiting, _) :- !, '$when_wake'(Waiting).
'$unify_hook'(Module, Attribute, Value) :-
    (   '$hook'(Module, attr_unify_hook(Attribute, Value), Goal)
    ->  call(Goal)
    ;   throw(error(existence_error(procedure, Module:attr_unify_hook/2), _))
    ).

'$hook'(Module, Head, Goal) :- ( '$module_hook'(Module, Head, Goal) -> true ; '$module_hook'(user, Head, Goal) ).

%! freeze(?Var, :Goal): Runs the goal once the variable is bound.
:- meta_predicate(freeze(?, ^)).
freeze(Var, Goal) :- ( var(Var) -> '$suspend'(Var, freeze, Goal) ; call(Goal) ).

'$thaw'(Goals) :- ( nonvar(Goals), Goals = '$and'(A, B) -> '$thaw'(A), '$thaw'(B) ; call(Goals) ).

%! frozen(@Term, -Goal): The conjunction of the goals that wait on the term's variables, or true.
frozen(Term, Goal) :-
    term_attvars(Term, Attributed),
    '$shared_variables'(Attributed, Attributed, Found),
    term_variables(Found, Vars),
    findall(Plain, '$plain_copy'(Attributed, Vars, Plain), [Copies-Goals]),
    '$link_back'(Copies, Vars),
    '$conjunction'(Goals, Conjunction),
    Goal = Conjunction.

'$shared_variables'([], Terms, Terms).
'$shared_variables'([Var|Vars], Terms0, Terms) :- '$attributes'(Var, Attributes), '$shared_variables'(Vars, Attributes-Terms0, Terms).

% Showing a goal may have bound a variable that marks it as shown.
'$link_back'([], []).
'$link_back'([Copy|Copies], [Var|Vars]) :- ( var(Copy) -> Copy = Var ; true ), '$link_back'(Copies, Vars).

'$conjunction'([], true).
'$conjunction'([Goal|Goals], Conjunction) :-
    ( Goals == [] -> Conjunction = Goal ; Conjunction = (Goal, Rest), '$conjunction'(Goals, Rest) ).

%! when(+Condition, :Goal): Runs the goal once the condition holds: nonvar/1, ground/1 and ?=/2, joined by `,` and `;`.
:- meta_predicate(when(?, ^)).
when(Condition, Goal) :-
    '$when_check'(Condition),
    '$when'(Condition, Goal).

'$when_check'(Condition) :- var(Condition), !, throw(error(instantiation_error, context(when/2, _))).
'$when_check'(nonvar(_)) :- !.
'$when_check'(ground(_)) :- !.
'$when_check'(?=(_, _)) :- !.
'$when_check'((A, B)) :- !, '$when_check'(A), '$when_check'(B).
'$when_check'((A ; B)) :- !, '$when_check'(A), '$when_check'(B).
'$when_check'(Condition) :- throw(error(domain_error(when_condition, Condition), context(when/2, _))).

'$when'(Condition, Goal) :-
    '$when_reduce'(Condition, Rest, Triggers, []),
    ( Rest == true -> call(Goal) ; '$when_suspend'(Triggers, waiting(_Woken, Rest, Goal)) ).

% What is left of a condition, and the variables of which one must be bound before it can hold.
'$when_reduce'(nonvar(X), Rest, Vs0, Vs) :- ( var(X) -> Rest = nonvar(X), Vs0 = [X|Vs] ; Rest = true, Vs0 = Vs ).
'$when_reduce'(ground(X), Rest, Vs0, Vs) :- '$when_reduce'(all_ground([X]), Rest, Vs0, Vs).
'$when_reduce'(all_ground(Terms), Rest, Vs0, Vs) :-
    (   Terms = [X|Others]
    ->  (   var(X)
        ->  Rest = all_ground(Terms), Vs0 = [X|Vs]
        ;   term_variables(X, Open, Others),
            '$when_reduce'(all_ground(Open), Rest, Vs0, Vs)
        )
    ;   Rest = true, Vs0 = Vs
    ).
'$when_reduce'(?=(X, Y), Rest, Vs0, Vs) :-
    (   unifiable(X, Y, Bindings), Bindings \== []
    ->  Rest = ?=(X, Y), term_variables(Bindings, Vs0, Vs)
    ;   Rest = true, Vs0 = Vs
    ).
'$when_reduce'((A, B), Rest, Vs0, Vs) :-
    '$when_reduce'(A, RestA, Vs0, Vs1),
    ( RestA == true -> '$when_reduce'(B, Rest, Vs1, Vs) ; Rest = (RestA, B), Vs1 = Vs ).
'$when_reduce'((A ; B), Rest, Vs0, Vs) :-
    '$when_reduce'(A, RestA, Triggers, Vs1),
    '$when_reduce'(B, RestB, Vs1, Vs2),
    ( ( RestA == true ; RestB == true ) -> Rest = true, Vs0 = Vs ; Rest = (RestA ; RestB), Vs0 = Triggers, Vs2 = Vs ).

'$when_suspend'([], _).
'$when_suspend'([Var|Vars], Waiting) :- '$suspend'(Var, when, Waiting), '$when_suspend'(Vars, Waiting).

'$when_wake'('$and'(A, B)) :- '$when_wake'(A), '$when_wake'(B).
'$when_wake'(waiting(Woken, Condition, Goal)) :- ( var(Woken) -> Woken = true, '$when'(Condition, Goal) ; true ).

%! copy_term(+Term, -Copy, -Goals): A copy without attributes, and the goals that would put them back.
copy_term(Term, Copy, Goals) :-
    term_attvars(Term, Attributed),
    findall(Plain, '$plain_copy'(Attributed, Term, Plain), [Copy-Goals]).

'$plain_copy'(Attributed, Term, Plain) :-
    '$residuals'(Attributed, Goals, []),
    !,
    copy_term_nat(Term-Goals, Plain).

% These may change attributes, to show each constraint once: their caller backtracks.
'$residuals'([]) --> [].
'$residuals'([Var|Vars]) --> { '$attributes'(Var, Attributes) }, '$attribute_goals'(Attributes, Var), '$residuals'(Vars).

'$attribute_goals'([], _) --> [].
'$attribute_goals'(att(Key, Value, Rest), Var) --> '$goals_for'(Key, Value, Var), '$attribute_goals'(Rest, Var).

'$goals_for'(0, Constraints, _) --> !, '$dif_goals'(Constraints).
'$goals_for'(1, _, Var) --> !, '$fd_goals'(Var).
'$goals_for'(freeze, Goals, Var) --> !, '$frozen_goals'(Goals, Var).
'$goals_for'(when, Waiting, _) --> '$when_goals'(Waiting), !.
'$goals_for'(Module, _, Var, Goals, Tail) :- '$hook'(Module, attribute_goals(Var, Goals, Tail), Hook), call(Hook), !.
'$goals_for'(Module, Value, Var) --> [put_attr(Var, Module, Value)].

'$frozen_goals'(Goals, Var) -->
    (   { nonvar(Goals), Goals = '$and'(A, B) }
    ->  '$frozen_goals'(A, Var), '$frozen_goals'(B, Var)
    ;   { '$in_module'(Goals, Goal) }, [freeze(Var, Goal)]
    ).

'$when_goals'('$and'(A, B)) --> '$when_goals'(A), '$when_goals'(B).
'$when_goals'(waiting(Woken, Condition, Goal)) -->
    (   { var(Woken) }
    ->  { Woken = true, '$when_shown'(Condition, Shown), '$in_module'(Goal, Qualified) },
        [when(Shown, Qualified)]
    ;   []
    ).

'$when_shown'(all_ground(Terms), ground(Term)) :- !, term_variables(Terms, Vars), ( Vars = [Term] -> true ; Term = Vars ).
'$when_shown'((A, B), (X, Y)) :- !, '$when_shown'(A, X), '$when_shown'(B, Y).
'$when_shown'((A ; B), (X ; Y)) :- !, '$when_shown'(A, X), '$when_shown'(B, Y).
'$when_shown'(Condition, Condition).

'$in_module'(Goal, Qualified) :- ( nonvar(Goal), Goal = _:_ -> Qualified = Goal ; Qualified = user:Goal ).

%! call_residue_vars(:Goal, -Vars): Runs the goal, and gives the variables that it left with new or changed attributes.
call_residue_vars(Goal, Vars) :-
    '$swap_residue'(Outer, true),
    call(Goal),
    '$swap_residue'(Inner, []),
    '$residue'(Inner, [], Changed),
    term_variables(Changed, Distinct),
    ( Outer == [] -> true ; append(Distinct, Outer, Both), '$swap_residue'(_, Both) ),
    Vars = Distinct.

'$residue'(true, Vars, Vars).
'$residue'([Var|Older], Vars0, Vars) :- ( attvar(Var) -> '$residue'(Older, [Var|Vars0], Vars) ; '$residue'(Older, Vars0, Vars) ).
