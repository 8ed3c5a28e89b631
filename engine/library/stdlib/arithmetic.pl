%! arithmetic_function(+Name/Arity): In the clauses that follow, a predicate with one more argument, for the result, serves as a function.
arithmetic_function(Qualified) :-
    strip_module(Qualified, _, Indicator),
    (   ground(Indicator), Indicator = Name/Arity
    ->  functor(Function, Name, Arity),
        assertz('$expansion'(function(Function)))
    ;   type_error(predicate_indicator, Indicator)
    ).

%! arithmetic_expression_value(+Expression, -Value): As is/2, with the program's own functions.
arithmetic_expression_value(Expression, Value) :-
    must_be(acyclic, Expression),
    lift_functions(Expression, Plain, Goal, Value is Plain),
    call(Goal).

% Fails unless the goal is arithmetic that uses one of the program's functions.
function_expansion(Goal, Expanded) :-
    (   Goal = (Result is Expression)
    ->  lift_functions(Expression, Plain, Expanded, Result is Plain)
    ;   Goal =.. [Name, _, _],
        memberchk(Name, [<, >, =<, >=, =:=, =\=]),
        lift_arguments(Goal, Plain, Expanded, Plain)
    ),
    Expanded = (_, _).

% Goal calls the functions, innermost first, and then Last.
lift_functions(Expression, Plain, Goal, Last) :-
    (   callable(Expression), \+ \+ clause('$expansion'(function(Expression)), true)
    ->  Expression =.. [Name|Arguments],
        foldl(system:lift_value, Arguments, Values, Goal, (Call, Last)),
        append(Values, [Plain], All),
        Call =.. [Name|All]
    ;   lift_arguments(Expression, Plain, Goal, Last)
    ).

lift_value(Argument, Value, Goal, Last) :- lift_functions(Argument, Plain, Goal, (Value is Plain, Last)).

lift_arguments(Term, Plain, Goal, Last) :-
    (   compound(Term)
    ->  Term =.. [Name|Arguments],
        foldl(system:lift_functions, Arguments, PlainArguments, Goal, Last),
        Plain =.. [Name|PlainArguments]
    ;   Plain = Term,
        Goal = Last
    ).
