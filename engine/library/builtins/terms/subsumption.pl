%! subsumes_term(@General, @Specific): Specific is an instance of General, and meets its constraints.
subsumes_term(General, Specific) :-
    '$subsumes'(General, Specific, WakesGoals),
    (   WakesGoals == false
    ->  true
    ;   \+ \+ ( term_variables(Specific, Before),
                General = Specific,
                term_variables(Before, After),
                Before == After
              )
    ).
