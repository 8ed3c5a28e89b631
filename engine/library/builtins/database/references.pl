% A reference is '$clause'(Name/Arity, Serial), or '$record'(Number) for a recorded term.

%! asserta(+Clause, -Reference): As asserta/1, with a reference for clause/3 and erase/1.
asserta(Clause, Reference) :-
    must_be(var, Reference),
    '$assert'(first, Clause, Reference).

%! assertz(+Clause, -Reference): As assertz/1, with a reference.
assertz(Clause, Reference) :-
    must_be(var, Reference),
    '$assert'(last, Clause, Reference).

%! assert(+Clause, -Reference): The same as assertz/2.
assert(Clause, Reference) :-
    assertz(Clause, Reference).

%! clause(?Head, ?Body, ?Reference): As clause/2, with each clause's reference; or the clause of a reference.
clause(Head, Body, Reference) :-
    (   var(Reference)
    ->  '$clause'(Head, Body, Reference)
    ;   Reference = '$clause'(Indicator, Serial)
    ->  strip_module(Head, _, Plain),
        '$referenced_clause'(Indicator, Serial, (Plain :- Body))
    ;   type_error(db_reference, Reference)
    ).

%! nth_clause(?Head, ?N, ?Reference): The reference of a predicate's Nth clause.
nth_clause(Qualified, N, Reference) :-
    strip_module(Qualified, _, Head),
    ( var(Reference) -> must_be(callable, Head) ; clause(Stored, _, Reference), same_functor(Stored, Head) ),
    most_general_goal(Head, General),
    call_nth(clause(General, _, Found), N),
    ( var(Reference) -> Reference = Found ; Reference == Found, ! ).

%! erase(+Reference): Removes a dynamic clause or a recorded term.
erase(Reference) :-
    (   nonvar(Reference), Reference = '$clause'(Indicator, Serial)
    ->  '$erase_clause'(Indicator, Serial)
    ;   '$erase_record'(Reference)
    ).

%! instance(+Reference, -Term): The clause, as Head :- Body, or the recorded term.
instance(Reference, Term) :-
    (   nonvar(Reference), Reference = '$clause'(Indicator, Serial)
    ->  '$referenced_clause'(Indicator, Serial, Term)
    ;   '$record_instance'(Reference, Term)
    ).
