%! term_to_atom(?Term, ?Atom): Reads the atom if it is known, and otherwise writes the term with quotes.
term_to_atom(Term, Atom) :-
    (   var(Atom)
    ->  '$term_text'(Term, [], Text),
        atom_string(Atom, Text)
    ;   '$text_to_term'(Atom, Term, [])
    ).

%! term_string(?Term, ?String): term_to_atom/2 with a string.
term_string(Term, String) :-
    ( var(String) -> '$term_text'(Term, [], String) ; '$text_to_term'(String, Term, []) ).

%! term_string(?Term, ?String, +Options): With the options of read_term/2 or of write_term/2.
term_string(Term, String, Options) :-
    (   var(String)
    ->  '$write_to_string'(Term, Options, String)
    ;   read_term_from_atom(String, Term, Options)
    ).

'$write_to_string'(Term, Options, String) :-
    (   '$term_text'(Term, Options, String)
    ->  true
    ;   with_output_to(string(String), write_term(Term, [quoted(true)|Options]))
    ).

%! atom_to_term(+Atom, -Term, -Bindings): Reads a term, and gives its variables as Name=Variable.
atom_to_term(Atom, Term, Bindings) :-
    '$text_to_term'(Atom, Term, [variable_names(Bindings)]).

%! write_length(@Term, -Length, +Options): How many characters write_term/2 would write.
write_length(Term, Length, Options) :-
    '$write_to_string'(Term, [quoted(false)|Options], Text),
    string_length(Text, Length),
    ( option(max_length(Most), Options) -> Length =< Most ; true ).
