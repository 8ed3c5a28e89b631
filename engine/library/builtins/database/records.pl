% Records are the session's dynamic facts '$recorded'(Key, Term, Number). A term with attributes is
% the body attributed(Copy, Goals) of such a clause, where Goals restore them.

%! recorda(+Key, +Term): Records a term under a key, before the others.
recorda(Key, Term) :-
    recorda(Key, Term, _).

%! recorda(+Key, +Term, -Reference): As recorda/2, with a reference for erase/1.
recorda(Key, Term, Reference) :-
    '$new_record'(Key, Term, Reference, Fact),
    asserta(Fact).

%! recordz(+Key, +Term): Records a term under a key, after the others.
recordz(Key, Term) :-
    recordz(Key, Term, _).

%! recordz(+Key, +Term, -Reference): As recordz/2, with a reference for erase/1.
recordz(Key, Term, Reference) :-
    '$new_record'(Key, Term, Reference, Fact),
    assertz(Fact).

%! recorded(?Key, ?Term): Each recorded term.
recorded(Key, Term) :-
    recorded(Key, Term, _).

%! recorded(?Key, ?Term, ?Reference): Each recorded term, with its reference.
recorded(Key, Term, '$record'(Number)) :-
    (   var(Key)
    ->  Stored = Key
    ;   '$record_key'(Key, Stored)
    ),
    clause('$recorded'(Stored, Term, Number), Body),
    '$restore_record'(Body, Term).

'$restore_record'(true, _).
'$restore_record'(attributed(Copy, Goals), Term) :- maplist(call, Goals), Term = Copy.

'$erase_record'(Reference) :-
    '$record_number'(Reference, Number),
    (   retract(('$recorded'(_, _, Number) :- _))
    ->  true
    ;   throw(error(existence_error(db_reference, Reference), context(system:erase/1, _)))
    ).

'$record_instance'(Reference, Term) :-
    '$record_number'(Reference, Number),
    clause('$recorded'(_, Recorded, Number), Body),
    !,
    '$restore_record'(Body, Recorded),
    Term = Recorded.

%! current_key(?Key): Each key under which a term is recorded.
current_key(Key) :-
    findall(Name/Arity, (recorded(Key, _), functor(Key, Name, Arity)), All),
    sort(All, Distinct),
    member(Name/Arity, Distinct),
    functor(Key, Name, Arity).

'$new_record'(Key, Term, Reference, Clause) :-
    '$record_key'(Key, Stored),
    term_attvars(Term, Attributed),
    (   Attributed == []
    ->  Clause = '$recorded'(Stored, Term, Number)
    ;   findall(Found, '$attributed_body'(Attributed, Term, Found), [Body]),
        Clause = ('$recorded'(Stored, _, Number) :- Body)
    ),
    (   var(Reference)
    ->  flag('$recorded', Number, Number + 1),
        Reference = '$record'(Number)
    ;   throw(error(uninstantiation_error(Reference), _))
    ).

% The program's own attributes are restored exactly, whatever its attribute_goals//1 would show.
'$attributed_body'(Attributed, Term, attributed(Copy, Goals)) :-
    maplist(system:'$take_attributes', Attributed, Setters),
    copy_term(Term-Setters, Copy-CopiedSetters, Constraints),
    append(CopiedSetters, Constraints, Goals).

'$take_attributes'(Var, put_attrs(Var, Attributes)) :- get_attrs(Var, Attributes), put_attrs(Var, []).

% Of a compound key, only the name and the arity count.
'$record_key'(Key, Stored) :-
    (   var(Key)
    ->  throw(error(instantiation_error, _))
    ;   compound(Key)
    ->  functor(Key, Name, Arity),
        functor(Stored, Name, Arity)
    ;   ( atom(Key) ; integer(Key) )
    ->  Stored = Key
    ;   throw(error(type_error(key, Key), _))
    ).

'$record_number'(Reference, Number) :-
    (   var(Reference)
    ->  throw(error(instantiation_error, _))
    ;   Reference = '$record'(Number), integer(Number)
    ->  true
    ;   throw(error(type_error(db_reference, Reference), _))
    ).
