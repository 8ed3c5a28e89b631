%! instantiation_error(+Culprit): Raises an instantiation error.
instantiation_error(_) :- throw(error(instantiation_error, _)).

%! uninstantiation_error(+Culprit): Raises uninstantiation_error(Culprit).
uninstantiation_error(Culprit) :- throw(error(uninstantiation_error(Culprit), _)).

%! type_error(+Type, +Culprit): Raises a type error.
type_error(Type, Culprit) :- throw(error(type_error(Type, Culprit), _)).

%! domain_error(+Domain, +Culprit): Raises a domain error.
domain_error(Domain, Culprit) :- throw(error(domain_error(Domain, Culprit), _)).

%! existence_error(+Kind, +Culprit): Raises an existence error.
existence_error(Kind, Culprit) :- throw(error(existence_error(Kind, Culprit), _)).

%! existence_error(+Kind, +Culprit, +Set): Raises an existence error that says where it looked.
existence_error(Kind, Culprit, Set) :- throw(error(existence_error(Kind, Culprit, Set), _)).

%! permission_error(+Action, +Kind, +Culprit): Raises a permission error.
permission_error(Action, Kind, Culprit) :- throw(error(permission_error(Action, Kind, Culprit), _)).

%! representation_error(+What): Raises a representation error.
representation_error(What) :- throw(error(representation_error(What), _)).

%! resource_error(+What): Raises a resource error.
resource_error(What) :- throw(error(resource_error(What), _)).

%! syntax_error(+What): Raises a syntax error.
syntax_error(What) :- throw(error(syntax_error(What), _)).

%! must_be(+Type, @Term): Raises the fitting error unless is_of_type(Type, Term).
must_be(Type, Term) :-
    (   is_of_type(Type, Term) -> true
    ;   is_type_name(Type) -> refuse_as(Type, Term)
    ;   existence_error(type, Type)
    ).

refuse_as(var, Term) :- !, uninstantiation_error(Term).
refuse_as(_, Term) :- var(Term), !, instantiation_error(Term).
refuse_as(ground, Term) :- !, instantiation_error(Term).
refuse_as(cyclic, Term) :- !, domain_error(cyclic_term, Term).
refuse_as(acyclic, Term) :- !, domain_error(acyclic_term, Term).
refuse_as(list_or_partial_list, Term) :- !, type_error(list, Term).
refuse_as(chars, Term) :- !, refuse_as(list(char), Term).
refuse_as(codes, Term) :- !, refuse_as(list(code), Term).
refuse_as(Type, Term) :-
    list_type_item(Type, Item),
    !,
    '$list_shape'(Term, _, End),
    (   var(End) -> instantiation_error(Term)
    ;   End \== [] -> type_error(Type, Term)
    ;   maplist(system:must_be(Item), Term)
    ).
refuse_as(Type, Term) :- type_error(Type, Term).

list_type_item(list, any).
list_type_item(proper_list, any).
list_type_item(list(Item), Item).

% The check that hot library predicates make.
must_be_list(Term) :- ( is_list(Term) -> true ; refuse_as(list, Term) ).

%! is_of_type(+Type, @Term): Term is of a type such as integer, nonneg, boolean, between(Low, High), oneof(List) or list(Type).
is_of_type(Type, Term) :-
    (   var(Type) -> instantiation_error(Type)
    ;   has_type(Type, Term) -> true
    ;   is_programs_type(Type), once(user:has_type(Type, Term))
    ).

% The program adds types with multifile clauses of error:has_type/2.
is_programs_type(Type) :-
    '$head_property'(has_type(_, _), multifile),
    \+ \+ clause(has_type(Type, _), _).

%! current_type(?Type, ?Term, -Test): Each type, and the goal that checks Term against it.
current_type(Type, Term, is_of_type(Type, Term)) :-
    member(Type,
           [ acyclic, any, assoc, atom, atomic, between(_,_), boolean, callable, char, chars,
             code, codes, compound, constant, cyclic, float, ground, integer, list, list(_),
             list_or_partial_list, negative_integer, nonneg, nonvar, number, oneof(_), pair,
             positive_integer, proper_list, rational, stream, string, symbol, text, type, var
           ]).

has_type(acyclic, X) :- acyclic_term(X).
has_type(any, _).
has_type(assoc, X) :- is_assoc(X).
has_type(atom, X) :- atom(X).
has_type(atomic, X) :- atomic(X).
has_type(between(Low, High), X) :- is_number_between(Low, High, X).
has_type(boolean, X) :- is_one_of([true, false], X).
has_type(callable, X) :- callable(X).
has_type(char, X) :- is_character(X).
has_type(chars, X) :- is_list_of(char, X).
has_type(code, X) :- is_number_between(0, 0x10FFFF, X).
has_type(codes, X) :- is_list_of(code, X).
has_type(compound, X) :- compound(X).
has_type(constant, X) :- atomic(X).
has_type(cyclic, X) :- cyclic_term(X).
has_type(float, X) :- float(X).
has_type(ground, X) :- ground(X).
has_type(integer, X) :- integer(X).
has_type(list, X) :- is_list(X).
has_type(list(Type), X) :- is_list_of(Type, X).
has_type(list_or_partial_list, X) :- is_list_or_partial_list(X).
has_type(negative_integer, X) :- is_negative_integer(X).
has_type(nonneg, X) :- is_integer_from(0, X).
has_type(nonvar, X) :- nonvar(X).
has_type(number, X) :- number(X).
has_type(oneof(List), X) :- is_one_of(List, X).
has_type(pair, X) :- subsumes_term(_-_, X).
has_type(positive_integer, X) :- is_integer_from(1, X).
has_type(proper_list, X) :- is_list(X).
has_type(rational, X) :- integer(X).
has_type(stream, X) :- is_stream(X).
has_type(string, X) :- string(X).
has_type(symbol, X) :- atom(X).
has_type(text, X) :- is_text(X).
has_type(type, X) :- is_type_name(X).
has_type(var, X) :- var(X).

is_number_between(Low, High, X) :-
    (   integer(Low), \+ float(High) -> integer(X) ; number(X) ),
    X >= Low,
    X =< High.

is_integer_from(Low, X) :- integer(X), X >= Low.

is_negative_integer(X) :- integer(X), X < 0.

is_one_of(List, X) :- nonvar(X), \+ \+ memberchk(X, List).

is_character(X) :- atom(X), atom_length(X, 1).

is_list_of(Type, List) :- is_list(List), maplist(system:is_of_type(Type), List).

is_list_or_partial_list(X) :- '$list_shape'(X, _, End), ( var(End) -> true ; End == [] ).

is_text(X) :- once(( atom(X) ; string(X) ; is_list_of(char, X) ; is_list_of(code, X) )).

is_type_name(X) :- nonvar(X), \+ \+ ( current_type(X, _, _) ; is_programs_type(X) ).
