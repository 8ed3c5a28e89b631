% The loader's driver. '$next_task'/2 reads a text and adds its plain clauses; what needs a goal to
% run comes here. A task that fails or raises is a fault, and the reading goes on.

% These run a few times for each directive, and compiling them takes longer than a small program.
:- '$uncompiled'([ '$load'/1, '$run_task'/1, '$run_goal'/1, '$directive'/1, '$source_directive'/1,
                   '$is_declaration'/1, '$declaration'/1, '$load_files'/3, '$load_or_undo'/1 ]).

'$load'(Depth) :-
    '$next_task'(Depth, Task),
    (   catch('$run_task'(Task), Ball, '$load_raised'(Ball))
    ->  fail
    ;   '$load_failed'(Task),
        fail
    ).
'$load'(_).

'$run_task'(directive(Goal)) :-
    '$directive'(Goal).
'$run_task'(initialization(Goal)) :-
    '$run_goal'(Goal).
'$run_task'(main(Goal)) :-
    '$run_goal'(Goal),
    halt.
'$run_task'(condition(Goal)) :-
    (   '$run_goal'(Goal)
    ->  '$take_branch'(true)
    ;   '$take_branch'(false)
    ).
'$run_task'(expand(Term)) :-
    '$code_ran',
    '$expand_source'(Term, Expanded),
    '$load_terms'(Expanded).

'$load_terms'(Term) :-
    (   var(Term)
    ->  throw(error(instantiation_error, _))
    ;   Term == []
    ->  true
    ;   Term = [First|Rest]
    ->  '$load_terms'(First),
        '$load_terms'(Rest)
    ;   Term == end_of_file
    ->  true
    ;   ( Term = (:- Goal) ; Term = (?- Goal) )
    ->  (   '$directive'(Goal)
        ->  true
        ;   '$load_failed'(directive(Goal))
        )
    ;   '$load_clause'(Term)
    ).

'$run_goal'(Goal) :-
    '$code_ran',
    call(Goal).

'$directive'(Goal) :-
    (   var(Goal)
    ->  throw(error(instantiation_error, _))
    ;   Goal = (First, Rest), '$is_declaration'(First)
    ->  '$directive'(First),
        '$directive'(Rest)
    ;   \+ '$head_property'(Goal, interpreted), '$source_directive'(Goal)
    ->  true
    ;   '$is_declaration'(Goal)
    ->  call(Goal)
    ;   '$run_goal'(Goal)
    ).

% These are no predicates: they mean something only in a text, and only if the program has no
% predicate of that name.
'$source_directive'(include(File)) :- '$include'(File).
'$source_directive'(load(File)) :- '$include'(File).
'$source_directive'(module(Name, Exports)) :- '$module'(Exports), '$name_module'(Name).
'$source_directive'(static(Indicators)) :- '$static'(Indicators).
'$source_directive'(solve(Goal)) :- '$initialization'(Goal).
'$source_directive'(thread_local(Indicators)) :- dynamic(Indicators).
'$source_directive'(mode(_)).
'$source_directive'(encoding(Name)) :- '$set_source_encoding'(Name).
'$source_directive'(public(_)).
'$source_directive'(license(_)).
'$source_directive'(autoload(File)) :- ensure_loaded(File).
'$source_directive'(autoload(File, _)) :- ensure_loaded(File).
'$source_directive'(reexport(File)) :- ensure_loaded(File).
'$source_directive'(reexport(File, _)) :- ensure_loaded(File).
'$source_directive'(predicate_options(_, _, _)).
'$source_directive'(volatile(_)).
'$source_directive'(export(_)).
'$source_directive'(import(_)).
'$source_directive'(require(_)).
'$source_directive'(set_module(_)).
'$source_directive'(redefine_system_predicate(_)).
'$source_directive'(non_terminal(_)).

% A declaration gives the same program each time, and writes nothing.
'$is_declaration'(Goal) :-
    nonvar(Goal),
    '$declaration'(Goal),
    \+ '$head_property'(Goal, interpreted).

:- multifile('$declaration'/1).
'$declaration'(dynamic(_)).
'$declaration'(dynamic(_, _)).
'$declaration'(discontiguous(_)).
'$declaration'(multifile(_)).
'$declaration'(det(_)).
'$declaration'(op(_, _, _)).
'$declaration'(set_prolog_flag(_, _)).
'$declaration'(set_flag(_, _)).
'$declaration'(create_prolog_flag(_, _, _)).
'$declaration'(use_module(_)).
'$declaration'(use_module(_, _)).
'$declaration'(ensure_loaded(_)).
'$declaration'(consult(_)).
'$declaration'([_|_]).
'$declaration'(meta_predicate(_)).
'$declaration'(module_transparent(_)).
'$declaration'(style_check(_)).
'$declaration'(set_prolog_stack(_, _)).
'$declaration'(expects_dialect(_)).
'$declaration'(table(_)).
'$declaration'(record(_)).
'$declaration'(set_stream(_, _)).

'$module'(Exports) :-
    '$split_exports'(Exports, Indicators),
    '$export'(Indicators).

% Defines the operators in a list of exports, and gives the rest.
'$split_exports'(Exports, Indicators) :-
    (   var(Exports)
    ->  throw(error(instantiation_error, _))
    ;   Exports == []
    ->  Indicators = []
    ;   Exports = [Export|Rest]
    ->  (   nonvar(Export), Export = op(Priority, Type, Names)
        ->  op(Priority, Type, Names),
            '$split_exports'(Rest, Indicators)
        ;   Indicators = [Export|Others],
            '$split_exports'(Rest, Others)
        )
    ;   throw(error(type_error(list, Exports), _))
    ).

%! initialization(:Goal): Runs the goal once the text is loaded.
:- meta_predicate(initialization(^)).
initialization(Goal) :-
    (   '$is_loading'
    ->  '$initialization'(Goal)
    ;   once(Goal)
    ).

%! initialization(:Goal, +When): When is now, after_load, or main: run it last, and halt.
:- meta_predicate(initialization(^, ?)).
initialization(Goal, When) :-
    (   var(When)
    ->  throw(error(instantiation_error, _))
    ;   When == now
    ->  once(Goal)
    ;   When == main, '$is_loading'
    ->  '$main_goal'(Goal)
    ;   '$initialization_time'(When)
    ->  initialization(Goal)
    ;   throw(error(domain_error(initialization_type, When), _))
    ).

'$initialization_time'(after_load).
'$initialization_time'(main).
'$initialization_time'(program).

%! consult(+Files): Loads files of the request, all or nothing.
consult(Files) :-
    '$load_files'(Files, always, []).

%! '.'(+File, +Files): A list as a goal is consult/1.
[File|Files] :-
    consult([File|Files]).

%! ensure_loaded(+Files): Loads those files that are not loaded yet.
ensure_loaded(Files) :-
    '$load_files'(Files, once, []).

%! load_files(+Files, +Options): As consult/1, with if(When), imports(List) and encoding(Name). An option that would change the result in another way is refused.
load_files(Files, Options) :-
    must_be(list, Options),
    maplist(system:'$check_load_option', Options),
    option(if(When), Options, true),
    must_be(oneof([true, changed, not_loaded, exists]), When),
    ( option(encoding(Encoding), Options) -> '$check_encoding_name'(Encoding) ; Encoding = [] ),
    (   When == exists
    ->  ( is_list(Files) -> Listed = Files ; Listed = [Files] ),
        include(system:exists_source, Listed, Existing),
        '$load_files'(Existing, always, Encoding)
    ;   When == true
    ->  '$load_files'(Files, always, Encoding)
    ;   '$load_files'(Files, once, Encoding)
    ),
    ( option(imports(Imports), Options), Imports \== all -> use_module(Files, Imports) ; true ).

'$check_load_option'(Given) :-
    named_option(Given, _-Option),
    (   '$is_unsupported_load_option'(Option) -> domain_error(load_files_option, Given) ; true ).

'$is_unsupported_load_option'(stream(_)).
'$is_unsupported_load_option'(expand(true)).
'$is_unsupported_load_option'(must_be_module(true)).
'$is_unsupported_load_option'(sandboxed(true)).
'$is_unsupported_load_option'(format(Format)) :- Format \== source.
'$is_unsupported_load_option'(dialect(Dialect)) :- Dialect \== swi.
'$is_unsupported_load_option'(module(Module)) :- Module \== user.

%! load_files(+Files): As consult/1.
load_files(Files) :-
    consult(Files).

%! compile_aux_clauses(+Clauses): In a directive, adds clauses as if the text had them.
compile_aux_clauses(Clauses) :-
    (   '$is_loading'
    ->  '$load_terms'(Clauses)
    ;   throw(error(context_error(nodirective, compile_aux_clauses(Clauses)), _))
    ).

%! set_theory(+Text): Replaces all the session's clauses with those of the text, all or nothing.
set_theory(Text) :-
    '$open_theory'(Text, Depth),
    '$load_or_undo'(Depth).

% Encoding is [] for the default.
'$load_files'(Qualified, When, Encoding) :-
    strip_module(Qualified, _, Files),
    (   var(Files)
    ->  throw(error(instantiation_error, _))
    ;   Files == []
    ->  true
    ;   Files = [File|Rest]
    ->  '$load_files'(File, When, Encoding),
        '$load_files'(Rest, When, Encoding)
    ;   Files = library(Name)
    ->  '$use_library'(Name)
    ;   '$open_file'(Files, When, Encoding, Depth)
    ->  '$load_or_undo'(Depth)
    ;   true
    ).

'$load_or_undo'(Depth) :-
    catch('$load'(Depth), Ball, ('$abandon_load'(Depth), throw(Ball))),
    '$finish_load'(Depth).

%! meta_predicate(+Heads): Accepted, and needless: there is one name space.
meta_predicate(_).

%! module_transparent(+Indicators): Accepted, and needless: there is one name space.
module_transparent(_).

%! expects_dialect(+Dialect): Succeeds for swi. Any other dialect is a domain error.
expects_dialect(Dialect) :-
    must_be(atom, Dialect),
    ( Dialect == swi -> true ; domain_error(dialect, Dialect) ).

%! set_prolog_stack(+Stack, +Property): Checks a tuning parameter, which has no effect; limit(Bytes) sets the flag stack_limit. The request's memory limit decides.
set_prolog_stack(Stack, Property) :-
    must_be(atom, Stack),
    ( memberchk(Stack, [local, global, trail, argument]) -> true ; existence_error(stack, Stack) ),
    must_be(compound, Property),
    (   Property =.. [Name, Expression], memberchk(Name, [limit, min_free, low, factor, spare])
    ->  Value is Expression,
        must_be(nonneg, Value),
        ( Name == limit -> set_prolog_flag(stack_limit, Value) ; true )
    ;   functor(Property, Name, _),
        domain_error(stack_parameter, Name)
    ).

%! style_check(+Change): With +Check or -Check, turns the singleton or discontiguous warnings on or off.
style_check(Change) :-
    (   var(Change)
    ->  throw(error(instantiation_error, _))
    ;   Change == []
    ->  true
    ;   Change = [First|Rest]
    ->  style_check(First),
        style_check(Rest)
    ;   ( Change = +Check, IsOn = true ; Change = -Check, IsOn = false )
    ->  must_be(callable, Check),
        functor(Check, Name, _),
        (   memberchk(Name, [singleton, discontiguous, no_effect, var_branches, charset, atom, string])
        ->  ( '$is_loading' -> '$style_check'(Check, IsOn) ; true )
        ;   domain_error(style_name, Check)
        )
    ;   domain_error(style_change, Change)
    ).
