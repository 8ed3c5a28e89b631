%! varnumbers(+Term, -Copy): The inverse of numbervars/1.
varnumbers(Term, Copy) :- varnumbers(Term, 0, Copy).

%! varnumbers(+Term, +Start, -Copy): Has a new variable for each '$VAR'(N) from Start up.
varnumbers(Term, Start, Copy) :-
    must_be(acyclic, Term),
    must_be(integer, Start),
    foldsubterms(system:numbered_variable(Start), Term, Found, t, _),
    Copy = Found.

numbered_variable(Start, '$VAR'(Number), Variable, Known0, Known) :-
    integer(Number),
    Number >= Start,
    variable_for(Number, Variable, Known0, Known).

variable_for(Key, Variable, Known0, Known) :-
    ( get_assoc(Key, Known0, Variable) -> Known = Known0 ; put_assoc(Key, Known0, Variable, Known) ).

%! varnumbers_names(+Term, -Copy, -Bindings): Has a new variable for each '$VAR'(Name), listed as Name = Variable.
varnumbers_names(Term, Copy, Bindings) :-
    must_be(acyclic, Term),
    foldsubterms(system:named_variable, Term, Found, t, Known),
    Copy = Found,
    assoc_to_list(Known, Pairs),
    maplist(system:pair_as_binding, Pairs, Bindings).

named_variable('$VAR'(Name), Variable, Known0, Known) :- variable_for(Name, Variable, Known0, Known).

pair_as_binding(Name-Variable, Name = Variable).

%! max_var_number(+Term, +Start, -Max): The greatest of Start and each N in a '$VAR'(N).
max_var_number(Term, Start, Max) :-
    must_be(acyclic, Term),
    foldsubterms(system:greater_var_number, Term, Start, Max).

greater_var_number('$VAR'(Number), Max0, Max) :- integer(Number), Max is max(Max0, Number).
