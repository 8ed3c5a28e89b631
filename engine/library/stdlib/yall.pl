%! is_lambda(@Term): Term has the form Parameters>>Body.
is_lambda(Term) :-
    subsumes_term(_>>_, Term),
    Term = Head>>Body,
    lambda_parameters(Head, Parameters),
    is_list(Parameters),
    ( var(Body) -> true ; callable(Body) ).

lambda_parameters(Head, Parameters) :-
    (   nonvar(Head), Head = _/List -> Parameters = List ; Parameters = Head ).

%! lambda_calls(+Call, -Goal): The goal that a term >>(Parameters, Body, Arguments...) would call.
lambda_calls(Call, Goal) :-
    Call =.. [Name, Head0, Body0|Arguments],
    copy_term_nat(Head0-Body0, Head-Body),
    (   Name == (/) -> Extra = Arguments
    ;   Name == (>>),
        lambda_parameters(Head, Parameters),
        (   append(Parameters, Extra, Arguments) -> true ; domain_error(lambda_parameters, Head>>Body) )
    ),
    extend_goal(Body, Extra, Goal).

%! lambda_calls(+Lambda, +Arguments, -Goal): The goal that Lambda would call with a list, or a number, of arguments.
lambda_calls(Lambda, Arguments, Goal) :-
    (   integer(Arguments) -> length(List, Arguments) ; List = Arguments ),
    Lambda =.. Parts,
    append(Parts, List, Extended),
    Call =.. Extended,
    lambda_calls(Call, Goal).
