%! sub_term(?Part, +Term): Each subterm of Term, from the outside in and from left to right.
sub_term(Term, Term).
sub_term(Part, Term) :- compound(Term), arg(_, Term, Argument), sub_term(Part, Argument).

%! sub_var(@Part, +Term): Succeeds for each subterm that is identical to Part.
sub_var(Part, Term) :-
    (   Part == Term -> true ; compound(Term), arg(_, Term, Argument), sub_var(Part, Argument) ).

%! contains_term(?Part, +Term): Part unifies with a subterm.
contains_term(Part, Term) :- once(sub_term(Part, Term)).

%! contains_var(@Part, +Term): Part is identical to a subterm.
contains_var(Part, Term) :- once(sub_var(Part, Term)).

%! free_of_term(@Part, +Term): Part unifies with no subterm.
free_of_term(Part, Term) :- \+ sub_term(Part, Term).

%! free_of_var(@Part, +Term): Part is identical to no subterm.
free_of_var(Part, Term) :- \+ sub_var(Part, Term).

%! occurrences_of_term(@Part, +Term, -Count): How many subterms unify with Part.
occurrences_of_term(Part, Term, Count) :- findall(x, sub_term(Part, Term), Hits), length(Hits, Count).

%! occurrences_of_var(@Part, +Term, -Count): How many subterms are identical to Part.
occurrences_of_var(Part, Term, Count) :- findall(x, sub_var(Part, Term), Hits), length(Hits, Count).

%! sub_term_shared_variables(+Part, +Term, -Variables): The variables of Part, a subterm, that occur elsewhere in Term too.
sub_term_shared_variables(Part, Term, Variables) :-
    term_variables(Part, All),
    include(system:occurs_outside(Part, Term), All, Shared),
    sort(Shared, Variables).

occurs_outside(Part, Term, Variable) :-
    occurrences_of_var(Variable, Part, Inside),
    occurrences_of_var(Variable, Term, Everywhere),
    Everywhere > Inside.
