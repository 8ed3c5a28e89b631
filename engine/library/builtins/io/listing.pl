%! listing: Lists every predicate of the program.
listing :-
    '$listed'(_, Heads),
    forall(member(Head, Heads), '$list_predicate'(Head, source)).

%! listing(+What): Writes the clauses of Name, Name/Arity or Name//Arity, or of a list of those.
listing(What) :-
    listing(What, []).

%! listing(+What, +Options): With variable_names(source) or variable_names(generated).
listing(Qualified, Options) :-
    option(variable_names(Naming), Options, source),
    '$check_choice'(variable_names, Naming, [source, generated]),
    (   '$boolean_option'(source(Source), Options, false), Source == true
    ->  throw(error(domain_error(listing_option, source(true)), context(listing/2, 'the source text is not kept')))
    ;   true
    ),
    strip_module(Qualified, _, What),
    (   is_list(What)
    ->  forall(member(One, What), listing(One, Options))
    ;   '$listed'(What, Heads),
        (   Heads == []
        ->  throw(error(existence_error(procedure, What), context(listing/1, _)))
        ;   forall(member(Head, Heads), '$list_predicate'(Head, Naming))
        )
    ).

'$listed'(What, Heads) :-
    (   What = Name/Arity
    ->  true
    ;   What = Name//Visible
    ->  Arity is Visible + 2
    ;   must_be(callable, What),
        ( atom(What) -> Name = What ; functor(What, Name, Arity) )
    ),
    findall(Name/Arity, current_predicate(Name/Arity), Found),
    sort(Found, Indicators),
    findall(Head, ( member(N/A, Indicators), functor(Head, N, A) ), Heads).

'$list_predicate'(Head, Naming) :-
    '$list_table'(Head),
    (   predicate_property(Head, dynamic)
    ->  functor(Head, Name, Arity),
        format(':- dynamic ~q.~n~n', [Name/Arity])
    ;   true
    ),
    forall(( clause(Head, Body), ( Naming == source -> '$source_names'(Head, Body, Names) ; Names = [] ) ),
           portray_clause(current_output, (Head :- Body), [variable_names(Names)])),
    nl.

% The table is that of variable_names.cpp. The numbered copy lets it be indexed.
'$source_names'(Head, Body, Names) :-
    copy_term(Head-Body, Probe-Goals),
    numbervars(Probe-Goals, 0, _),
    (   clause('$variable_names'(_, Probe, Goals, Numbered), true),
        term_variables(Head-Body, Variables),
        maplist(system:'$numbered_name'(Variables), Numbered, Found),
        sort(2, @<, Found, Distinct),
        same_length(Found, Distinct)
    ->  Names = Found
    ;   Names = []
    ).

'$numbered_name'(Variables, Name = '$VAR'(Number), Name = Variable) :-
    integer(Number),
    nth0(Number, Variables, Variable).

'$list_table'(Head) :-
    (   \+ predicate_property(Head, tabled)
    ->  true
    ;   '$table_modes'(Head, _)
    ->  format('% tabled using answer subsumption~n')
    ;   functor(Head, Name, Arity),
        format(':- table ~q as variant.~n', [Name/Arity]),
        ( predicate_property(Head, dynamic) -> true ; nl )
    ).

%! portray_clause(@Term): Writes a clause laid out for reading, with letters for its variables.
portray_clause(Term) :-
    portray_clause(current_output, Term, []).

%! portray_clause(+Stream, @Term): The same, on that stream.
portray_clause(Stream, Term) :-
    portray_clause(Stream, Term, []).

%! portray_clause(+Stream, @Term, +Options): With variable_names(Bindings), indent(Columns) and the options of write_term/2.
portray_clause(Stream, Term, Options) :-
    option(variable_names(Bindings), Options, []),
    copy_term_nat(Term-Bindings, Copy-Names),
    '$bind_names'(Names),
    '$bind_letters'(Copy, Bindings),
    option(indent(Indent), Options, 0),
    must_be(nonneg, Indent),
    exclude(system:'$is_layout_option', Options, WriteOptions),
    with_output_to(string(Text), system:'$layout_clause'(Copy, Indent, WriteOptions)),
    (   sub_string(Text, _, 1, 0, Last), sub_atom('#$&*+-./:<=>?@^~\\', _, 1, _, Last)
    ->  format(Stream, '~s .~n', [Text])
    ;   format(Stream, '~s.~n', [Text])
    ).

% The layout decides these; the other options go to write_term/2.
'$is_layout_option'(Option) :-
    named_option(Option, Name-_),
    memberchk(Name, [variable_names, indent, priority, fullstop, nl]).

'$bind_names'([]).
'$bind_names'([Name=Variable|Names]) :-
    ( var(Variable) -> Variable = '$VAR'(Name) ; true ),
    '$bind_names'(Names).

% Gives each other variable a letter that is not among the given names.
'$bind_letters'(Term, Bindings) :-
    ( acyclic_term(Term) -> term_singletons(Term, Singletons) ; Singletons = [] ),
    maplist(=('$VAR'('_')), Singletons),
    term_variables(Term, Variables),
    foldl(system:'$bind_letter'(Bindings), Variables, 0, _).

'$bind_letter'(Bindings, Variable, Number, Next) :-
    Following is Number + 1,
    (   Bindings \== [], format(atom(Name), '~w', ['$VAR'(Number)]), memberchk(Name=_, Bindings)
    ->  '$bind_letter'(Bindings, Variable, Following, Next)
    ;   Variable = '$VAR'(Number),
        Next = Following
    ).

'$layout_clause'(Clause, Indent, Options) :-
    tab(Indent),
    (   cyclic_term(Clause)
    ->  '$layout_flat'(Clause, 999, Options)
    ;   Clause = (Head :- true)
    ->  '$layout_flat'(Head, 1199, Options)
    ;   Clause =.. [Neck, Head, Body], memberchk(Neck, [(:-), (-->), (=>)])
    ->  '$layout_flat'(Head, 1199, Options),
        format(' ~w', [Neck]),
        Deeper is Indent + 4,
        '$layout_line'(Deeper),
        '$layout_body'(Body, Deeper, Options)
    ;   Clause =.. [Neck, Body], memberchk(Neck, [(:-), (?-)])
    ->  format('~w ', [Neck]),
        Deeper is Indent + 3,
        '$layout_body'(Body, Deeper, Options)
    ;   ( '$is_control'(Clause) ; Clause = (\+ _) ; Clause = {_} )
    ->  '$layout_body'(Clause, Indent, Options)
    ;   '$layout_flat'(Clause, 1199, Options)
    ).

'$layout_options'(Priority, Options,
                  [priority(Priority), quoted(true), numbervars(true), spacing(next_argument)|Options]).

'$layout_flat'(Term, Priority, Options) :-
    '$layout_options'(Priority, Options, WriteOptions),
    write_term(Term, WriteOptions).

'$layout_line'(Indent) :-
    nl,
    tab(Indent).

'$is_control'((_, _)).
'$is_control'(Goal) :-
    '$branches'(Goal, _, _, _).

'$branches'((Left ; Right), Left, ';   ', Right).
'$branches'((Left -> Right), Left, '->  ', Right).
'$branches'((Left *-> Right), Left, '*-> ', Right).

'$layout_body'(Body, Indent, Options) :-
    (   Body = (First, Rest)
    ->  '$layout_goal'(First, Indent, Options),
        write(','),
        '$layout_line'(Indent),
        '$layout_body'(Rest, Indent, Options)
    ;   '$layout_goal'(Body, Indent, Options)
    ).

'$layout_goal'(Goal, Indent, Options) :-
    (   Goal = (_, _)
    ->  '$layout_between'('( ', Goal, ')', Indent, Options)
    ;   Goal = {Inner}
    ->  '$layout_between'('{ ', Inner, '}', Indent, Options)
    ;   '$is_control'(Goal)
    ->  write('(   '),
        '$layout_branches'(Goal, Indent, Options),
        '$layout_line'(Indent),
        write(')')
    ;   Goal = (\+ Inner)
    ->  write('\\+ '),
        Deeper is Indent + 3,
        '$layout_goal'(Inner, Deeper, Options)
    ;   '$goal_positions'(Goal, Positions),
        member(Position, Positions),
        arg(Position, Goal, Argument),
        '$is_control'(Argument)
    ->  '$layout_arguments'(Goal, Positions, Indent, Options)
    ;   '$layout_term'(Goal, Indent, Options)
    ).

'$layout_between'(Open, Body, Close, Indent, Options) :-
    write(Open),
    Deeper is Indent + 2,
    '$layout_body'(Body, Deeper, Options),
    '$layout_line'(Indent),
    write(Close).

% Only a disjunction's parts go without brackets of their own: a condition on its left, and
% anything on its right.
'$layout_branches'(Goal, Indent, Options) :-
    Deeper is Indent + 4,
    (   '$branches'(Goal, Left, Separator, Right)
    ->  (   Goal = (_ ; _), Left \= (_ ; _)
        ->  '$layout_branches'(Left, Indent, Options)
        ;   '$layout_body'(Left, Deeper, Options)
        ),
        '$layout_line'(Indent),
        write(Separator),
        ( Goal = (_ ; _) -> '$layout_branches'(Right, Indent, Options) ; '$layout_body'(Right, Deeper, Options) )
    ;   '$layout_body'(Goal, Deeper, Options)
    ).

'$goal_positions'(call(_), [1]).
'$goal_positions'(once(_), [1]).
'$goal_positions'(ignore(_), [1]).
'$goal_positions'(not(_), [1]).
'$goal_positions'(time(_), [1]).
'$goal_positions'(forall(_, _), [1, 2]).
'$goal_positions'(catch(_, _, _), [1, 3]).
'$goal_positions'(findall(_, _, _), [2]).
'$goal_positions'(findall(_, _, _, _), [2]).
'$goal_positions'(bagof(_, _, _), [2]).
'$goal_positions'(setof(_, _, _), [2]).
'$goal_positions'(aggregate_all(_, _, _), [2]).
'$goal_positions'(call_cleanup(_, _), [1, 2]).
'$goal_positions'(setup_call_cleanup(_, _, _), [1, 2, 3]).
'$goal_positions'(with_output_to(_, _), [2]).

% A term that would pass the right margin has a line for each argument or item.
'$layout_term'(Term, Indent, Options) :-
    Room is 79 - Indent,
    '$layout_options'(999, Options, WriteOptions),
    (   ( \+ compound(Term) ; Term = '$VAR'(_) ; '$is_operation'(Term)
        ; write_length(Term, Length, WriteOptions), Length =< Room
        )
    ->  '$layout_flat'(Term, 999, Options)
    ;   Term = [_|_]
    ->  write('[ '),
        '$layout_items'(Term, Indent, Options)
    ;   '$layout_arguments'(Term, [], Indent, Options)
    ).

'$is_operation'(Term) :-
    functor(Term, Name, Arity),
    current_op(_, Type, Name),
    atom_length(Type, Length),
    Arity =:= Length - 1.

'$layout_items'([Item|Items], Indent, Options) :-
    Deeper is Indent + 2,
    '$layout_term'(Item, Deeper, Options),
    (   Items = [_|_]
    ->  write(','),
        '$layout_line'(Deeper),
        '$layout_items'(Items, Indent, Options)
    ;   (   Items == []
        ->  true
        ;   '$layout_line'(Indent),
            write('| '),
            '$layout_term'(Items, Deeper, Options)
        ),
        '$layout_line'(Indent),
        write(']')
    ).

'$layout_arguments'(Term, Goals, Indent, Options) :-
    functor(Term, Name, _),
    format(atom(Start), '~W(', [Name, [quoted(true)|Options]]),
    write(Start),
    atom_length(Start, Width),
    Deeper is Indent + Width,
    forall(arg(Position, Term, Argument),
           (   ( Position > 1 -> write(','), '$layout_line'(Deeper) ; true ),
               (   memberchk(Position, Goals)
               ->  '$layout_goal'(Argument, Deeper, Options)
               ;   '$layout_term'(Argument, Deeper, Options)
               )
           )),
    write(')').
