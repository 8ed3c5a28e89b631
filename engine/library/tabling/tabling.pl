% Tabled calls and their declaration. tables.hpp describes the method.

% The machine passes each call of a tabled predicate here.
'$tabled'(Goal) :-
    '$table_call'(Goal, Table, Variables, Work),
    '$tabled'(Work, Table, Variables).

'$tabled'([], Table, Variables) :-
    '$table_answers'(Table, Variables).
'$tabled'('$table_fill'(Goal, Own, Modes), Table, Variables) :-
    '$table_generate'(Table, Goal, Own, Modes),
    '$table_answers'(Table, Variables).

'$table_generate'(Table, Goal, Variables, Modes) :-
    '$table_fill'(Table, Goal, Variables, Modes).
'$table_generate'(_, _, _, _) :-
    '$table_consumer'(Consumer, Variables, Slots),
    '$table_feed'(Consumer, Variables),
    '$table_resume'(Consumer, Slots).
'$table_generate'(_, _, _, _) :-
    '$table_end'.

% A consumer's frames reach out to this one. It never succeeds.
'$table_fill'(Table, Goal, Variables, Modes) :-
    '$table_clauses'(Goal),
    (   Modes == []
    ->  '$table_add'(Table, Variables),
        !
    ;   '$table_update'(Table, Variables, Modes)
    ),
    fail.

'$table_update'(Table, Variables, Modes) :-
    functor(Variables, _, Last),
    arg(Last, Variables, New),
    (   '$table_best'(Table, Variables, Old)
    ->  '$table_join'(Modes, Old, New, Joined),
        Joined \== Old,
        '$table_put'(Table, Variables, Joined)
    ;   '$table_put'(Table, Variables, New)
    ).

'$table_join'([], [], [], []).
'$table_join'([Mode|Modes], [Old|Olds], [New|News], [Joined|Rest]) :-
    '$table_keep'(Mode, Old, New, Joined),
    '$table_join'(Modes, Olds, News, Rest).

'$table_keep'(first, Old, _, Old).
'$table_keep'(last, _, New, New).
'$table_keep'(min, Old, New, Least) :- ( New @< Old -> Least = New ; Least = Old ).
'$table_keep'(max, Old, New, Most) :- ( New @> Old -> Most = New ; Most = Old ).
'$table_keep'(sum, Old, New, Sum) :- Sum is Old + New.
'$table_keep'(lattice(Join), Old, New, Joined) :- ( call(Join, Old, New, Joined) -> true ).
'$table_keep'(po(Order), Old, New, Kept) :- ( call(Order, Old, New) -> Kept = Old ; Kept = New ).

%! table(+Specifications): Calls of these predicates keep their answers, and so end on left recursion and cycles. Each is Name/Arity, Name//Arity, or a head whose arguments are modes.
table(Specifications) :-
    '$table_declare'(Specifications, []).

'$table_declare'(Qualified, Options) :-
    strip_module(Qualified, _, Specification),
    (   var(Specification)
    ->  throw(error(instantiation_error, context((table)/1, _)))
    ;   Specification == []
    ->  true
    ;   ( Specification = [First|Rest] ; Specification = (First, Rest) )
    ->  '$table_declare'(First, Options),
        '$table_declare'(Rest, Options)
    ;   Specification = (Declared as More)
    ->  '$table_declare'(Declared, (More, Options))
    ;   '$table_specification'(Specification, Indicator, Modes),
        '$table_options'(Options, Indicator),
        catch('$table'(Indicator), error(Formal, _), throw(error(Formal, context((table)/1, _)))),
        '$table_set_modes'(Indicator, Modes)
    ).

'$table_specification'(Name/Arity, Name/Arity, []) :- !.
'$table_specification'(Name//Arity, Name//Arity, []) :- !.
'$table_specification'(Head, Name/Arity, Declared) :-
    must_be(callable, Head),
    Head =.. [Name|Arguments],
    length(Arguments, Arity),
    '$table_arguments'(Arguments, 0, Positions, Modes),
    ( Modes == [] -> Declared = [] ; Declared = Positions-Modes ).

'$table_arguments'([], _, [], []).
'$table_arguments'([Argument|Arguments], Position, Positions, Modes) :-
    Next is Position + 1,
    (   ( var(Argument) ; Argument == index ; Argument == (+) )
    ->  '$table_arguments'(Arguments, Next, Positions, Modes)
    ;   '$table_mode'(Argument, Mode)
    ->  Positions = [Position|MorePositions],
        Modes = [Mode|MoreModes],
        '$table_arguments'(Arguments, Next, MorePositions, MoreModes)
    ;   throw(error(domain_error(tabled_mode, Argument), context((table)/1, _)))
    ).

'$table_mode'(-, first).
'$table_mode'(first, first).
'$table_mode'(last, last).
'$table_mode'(min, min).
'$table_mode'(max, max).
'$table_mode'(sum, sum).
'$table_mode'(lattice(Join), lattice(Name)) :- '$table_closure'(Join, 3, Name).
'$table_mode'(po(Order), po(Name)) :- '$table_closure'(Order, 2, Name).

'$table_closure'(Qualified, Arity, Name) :-
    strip_module(Qualified, _, Given),
    (   atom(Given)
    ->  Name = Given
    ;   Given = QualifiedName/Stated
    ->  Stated == Arity,
        strip_module(QualifiedName, _, Name)
    ;   compound(Given),
        functor(Given, Name, Arity)
    ),
    atom(Name).

'$table_options'(Option, Indicator) :-
    (   var(Option)
    ->  throw(error(instantiation_error, context((table)/1, _)))
    ;   Option = (First, Rest)
    ->  '$table_options'(First, Indicator),
        '$table_options'(Rest, Indicator)
    ;   Option == (dynamic)
    ->  dynamic(Indicator)
    ;   memberchk(Option, [ [], variant, subsumptive, incremental, monotonic, lazy, opaque,
                            shared, private ])
    ->  true
    ;   throw(error(domain_error(table_option, Option), context((table)/1, _)))
    ).

%! tnot(:Goal): As \+, for a goal of a tabled predicate.
tnot(Qualified) :-
    strip_module(Qualified, _, Goal),
    must_be(callable, Goal),
    (   '$head_property'(Goal, tabled)
    ->  \+ call(Goal)
    ;   functor(Goal, Name, Arity),
        throw(error(permission_error(tnot, non_tabled_procedure, Name/Arity), context(tnot/1, _)))
    ).

%! not_exists(:Goal): As \+.
not_exists(Goal) :-
    \+ call(Goal).

%! current_table(?Goal, -Table): A variant of the goal has a table that is up to date; each such goal, if it is unbound.
current_table(Qualified, '$table'(Number)) :-
    strip_module(Qualified, _, Plain),
    (   var(Plain)
    ->  '$table_list'(Pairs),
        member(Plain-Number, Pairs)
    ;   Plain = Module:Goal
    ->  Module = user,
        '$table_list'(Pairs),
        member(Goal-Number, Pairs)
    ;   callable(Plain),
        '$table_find'(Plain, Number)
    ).

%! abolish_table_subgoals(+Goal): Forgets the answers of this goal, and of every other tabled call.
abolish_table_subgoals(_) :-
    abolish_all_tables.

%! abolish_private_tables: The same as abolish_all_tables/0.
abolish_private_tables :-
    abolish_all_tables.

%! abolish_module_tables(+Module): The same as abolish_all_tables/0.
abolish_module_tables(_) :-
    abolish_all_tables.
