:- module(record, [op(1150, fx, record)]).

%! record(+Declarations): For a term such as point(x:integer=0, y), defines default_point/1, make_point/2,3, is_point/1, point_x/2, point_data/3, set_x_of_point/2,3, nb_set_x_of_point/2, set_point_field/3 and set_point_fields/3,4.
record(Declarations) :-
    must_be(compound, Declarations),
    (   Declarations = (First, Rest)
    ->  record(First),
        record(Rest)
    ;   Declarations =.. [Name|Arguments],
        maplist(system:record_field, Arguments, Fields),
        findall(Clause, record_clause(Name, Fields, Clause), Clauses),
        compile_aux_clauses(Clauses)
    ).

% Goals that test a value and that raise an error for a wrong one. A record's name is a type too.
record_type_checks(Type, Value, Test, Check) :-
    (   atom(Type), \+ is_type_name(Type)
    ->  record_goal([is, Type], [Value], IsRecord),
        functor(IsRecord, Name, 1),
        Test = ( current_predicate(Name/1) -> IsRecord ; is_of_type(Type, Value) ),
        Check = ( Test -> true ; var(Value) -> instantiation_error(Value) ; type_error(Type, Value) )
    ;   Test = is_of_type(Type, Value),
        Check = must_be(Type, Value)
    ).

record_field(Argument, field(Name, Type, Default)) :-
    must_be(callable, Argument),
    ( Argument = (Typed = Default) -> true ; Typed = Argument ),
    ( Typed = Name:Type -> true ; Name = Typed, Type = any ),
    must_be(atom, Name).

record_goal(NameParts, Arguments, Goal) :-
    atomic_list_concat(NameParts, '_', Name),
    Goal =.. [Name|Arguments].

record_term(Name, Fields, Values, Term) :- same_length(Fields, Values), Term =.. [Name|Values].

record_clause(Name, Fields, Head) :-
    maplist(system:arg(3), Fields, Defaults),
    record_term(Name, Fields, Defaults, Term),
    record_goal([default, Name], [Term], Head).
record_clause(Name, Fields, (Head :- nonvar(Given), Given = Term, Checks)) :-
    record_term(Name, Fields, Values, Term),
    foldl(system:record_check, Fields, Values, true, Checks),
    record_goal([is, Name], [Given], Head).
record_clause(Name, Fields, Clause) :-
    member(Kind, [get, data, set, set_field, setarg, nb_setarg]),
    record_term(Name, Fields, Values, Term),
    nth1(Position, Fields, field(Field, Type, _)),
    nth1(Position, Values, Value, Others),
    nth1(Position, NewValues, New, Others),
    record_term(Name, Fields, NewValues, Changed),
    record_type_checks(Type, New, _, Check),
    field_clause(Kind, Name-Field, Term-Value, Changed-New, Position, Check, Clause).
record_clause(Name, _, (Head :- Default, Set)) :-
    member(Rest, [[], [_]]),
    record_goal([make, Name], [Settings, Term|Rest], Head),
    record_goal([default, Name], [Term0], Default),
    record_goal([set, Name, fields], [Settings, Term0, Term|Rest], Set).
record_clause(Name, _, (Head :- Set)) :-
    record_goal([set, Name, fields], [Settings, Term0, Term], Head),
    record_goal([set, Name, fields], [Settings, Term0, Term, []], Set).
record_clause(Name, _, Head) :-
    record_goal([set, Name, fields], [[], Term, Term, []], Head).
record_clause(Name, _, (Head :- ( Set -> Rest = Others ; Term1 = Term0, Rest = [Setting|Others] ), Next)) :-
    record_goal([set, Name, fields], [[Setting|Settings], Term0, Term, Rest], Head),
    record_goal([set, Name, field], [Setting, Term0, Term1], Set),
    record_goal([set, Name, fields], [Settings, Term1, Term, Others], Next).

record_check(field(_, Type, _), Value, Checks, (Checks, ( var(Value) -> true ; Test ))) :-
    record_type_checks(Type, Value, Test, _).

field_clause(get, Name-Field, Term-Value, _, _, _, Head) :-
    record_goal([Name, Field], [Term, Value], Head).
field_clause(data, Name-Field, Term-Value, _, _, _, Head) :-
    record_goal([Name, data], [Field, Term, Value], Head).
field_clause(set, Name-Field, Term-_, Changed-New, _, Check, (Head :- Check)) :-
    record_goal([set, Field, of, Name], [New, Term, Changed], Head).
field_clause(set_field, Name-Field, Term-_, Changed-New, _, Check, (Head :- Check)) :-
    Setting =.. [Field, New],
    record_goal([set, Name, field], [Setting, Term, Changed], Head).
field_clause(setarg, Name-Field, _, _-New, Position, Check, (Head :- Check, setarg(Position, Term, New))) :-
    record_goal([set, Field, of, Name], [New, Term], Head).
field_clause(nb_setarg, Name-Field, _, _-New, Position, Check, (Head :- Check, nb_setarg(Position, Term, New))) :-
    record_goal([nb_set, Field, of, Name], [New, Term], Head).
