%! argv_options(+Arguments, -Positional, -Options): argv_options/4 with no settings.
argv_options(Arguments, Positional, Options) :- argv_options(Arguments, Positional, Options, []).

%! argv_options(+Arguments, -Positional, -Options, +Settings): Parses the options that opt_type/3 declares, or without it each --name=value, --name and --no-name. Settings are on_error(error), on_error(halt(Status)) and options_after_arguments(Bool).
argv_options(Arguments, Positional, Options, Settings) :-
    must_be_list(Arguments),
    option(on_error(OnError), Settings, halt(1)),
    option(options_after_arguments(IsMixed), Settings, true),
    must_be(boolean, IsMixed),
    (   \+ '$head_property'(opt_type(_, _, _), interpreted)
    ->  untyped_options(Arguments, Positional, Options)
    ;   OnError == error
    ->  typed_options(Arguments, IsMixed, Positional, Options)
    ;   OnError = halt(Status)
    ->  catch(typed_options(Arguments, IsMixed, Positional, Options), error(Formal, Context),
              ( print_message(error, error(Formal, Context)), halt(Status) ))
    ;   domain_error(on_error, OnError)
    ).

untyped_options([], [], []).
untyped_options([Argument|Arguments], Positional, Options) :-
    (   Argument == (--)
    ->  Positional = Arguments,
        Options = []
    ;   atom_concat(--, Text, Argument)
    ->  argv_option(Text, Option),
        Options = [Option|Others],
        untyped_options(Arguments, Positional, Others)
    ;   Positional = [Argument|Others],
        untyped_options(Arguments, Others, Options)
    ).

argv_option(Text, Option) :-
    (   sub_atom(Text, Before, _, After, =)
    ->  sub_atom(Text, 0, Before, _, Dashed),
        sub_atom(Text, _, After, 0, Given),
        ( atom_number(Given, Number) -> Value = Number ; Value = Given )
    ;   atom_concat('no-', Dashed, Text) -> Value = false
    ;   Dashed = Text, Value = true
    ),
    flag_name(Dashed, Name),
    Option =.. [Name, Value].

flag_name(Dashed, Name) :- atomic_list_concat(Words, -, Dashed), atomic_list_concat(Words, '_', Name).

typed_options([], _, [], []).
typed_options([Argument|Arguments], IsMixed, Positional, Options) :-
    (   Argument == (--)
    ->  Positional = Arguments, Options = []
    ;   memberchk(Argument-Flag, ['-h'-h, '-?'-(?), '--help'-help]), \+ flag_declaration(Flag, _, _)
    ->  argv_usage(debug), halt(0)
    ;   atom_concat(--, Text, Argument)
    ->  long_option(Text, Arguments, Rest, Option),
        Options = [Option|Others],
        typed_options(Rest, IsMixed, Positional, Others)
    ;   atom_chars(Argument, [-, Char|Chars])
    ->  short_options([Char|Chars], Arguments, Rest, Options, Others),
        typed_options(Rest, IsMixed, Positional, Others)
    ;   IsMixed == true
    ->  Positional = [Argument|Others],
        typed_options(Arguments, IsMixed, Others, Options)
    ;   Positional = [Argument|Arguments], Options = []
    ).

flag_declaration(Flag, Name, Type) :- once(user:opt_type(Flag, Name, Type)).

must_be_flag(Flag, Name, Type) :-
    ( flag_declaration(Flag, Name, Type) -> true ; option_error(unknown_option(user:Flag)) ).

option_error(Reason) :- throw(error(opt_error(Reason), _)).

% The value of a flag that takes no argument.
switch_value(boolean, true).
switch_value(boolean(Value), Value).

long_option(Text, Arguments, Rest, Option) :-
    flag_name(Text, Flag),
    (   sub_atom(Text, Before, _, After, =)
    ->  sub_atom(Flag, 0, Before, _, Named),
        sub_atom(Text, _, After, 0, Given),
        must_be_flag(Named, Name, Type),
        option_value(Text, Type, Given, Value),
        Rest = Arguments
    ;   \+ flag_declaration(Flag, _, _),
        member(Prefix, [no_, no]), atom_concat(Prefix, Negated, Flag),
        flag_declaration(Negated, Name, Type), switch_value(Type, Default)
    ->  ( Default == true -> Value = false ; Value = true ),
        Rest = Arguments
    ;   must_be_flag(Flag, Name, Type),
        next_value(Flag, Type, Arguments, Rest, Value)
    ),
    Option =.. [Name, Value].

short_options([], Arguments, Arguments, Options, Options).
short_options([Flag|Chars], Arguments, Rest, [Option|Options], Tail) :-
    must_be_flag(Flag, Name, Type),
    (   switch_value(Type, Value)
    ->  short_options(Chars, Arguments, Rest, Options, Tail)
    ;   ( Chars == [] -> Values = Arguments ; atom_chars(Given, Chars), Values = [Given|Arguments] ),
        next_value(Flag, Type, Values, Rest, Value),
        Options = Tail
    ),
    Option =.. [Name, Value].

next_value(Flag, Type, Arguments, Rest, Value) :-
    (   switch_value(Type, Value) -> Rest = Arguments
    ;   Arguments = [Given|Rest] -> option_value(Flag, Type, Given, Value)
    ;   option_error(missing_value(Flag, Type))
    ).

option_value(Flag, Type, Given, Value) :-
    ( convert_option(Type, Given, Value) -> true ; option_error(value_type(Flag, Type, Given)) ).

convert_option((First | Second), Given, Value) :-
    ( convert_option(First, Given, Value) ; convert_option(Second, Given, Value) ).
convert_option(boolean(_), Given, Value) :- convert_option(boolean, Given, Value).
convert_option(boolean, Given, Value) :-
    downcase_atom(Given, Word),
    memberchk(Word-Value, [true-true, on-true, '1'-true, false-false, off-false, '0'-false]).
convert_option(number, Given, Value) :- atom_number(Given, Value).
convert_option(integer, Given, Value) :- atom_number(Given, Value), integer(Value).
convert_option(float, Given, Value) :- atom_number(Given, Number), Value is float(Number).
convert_option(nonneg, Given, Value) :- convert_option(integer, Given, Value), Value >= 0.
convert_option(natural, Given, Value) :- convert_option(integer, Given, Value), Value >= 1.
convert_option(between(Low, High), Given, Value) :-
    ( ( float(Low) ; float(High) ) -> Type = float ; Type = integer ),
    convert_option(Type, Given, Value),
    Value >= Low,
    Value =< High.
convert_option(atom, Given, Given).
convert_option(oneof(Choices), Given, Given) :- memberchk(Given, Choices).
convert_option(string, Given, Value) :- atom_string(Given, Value).
convert_option(file, Given, Given).
convert_option(file(Access), Given, Given) :-
    ( ( Given == (-) ; access_file(Given, Access) ) -> true ; option_error(access_file(Given, Access)) ).
convert_option(term, Given, Value) :- term_string(Value, Given).
convert_option(term(ReadOptions), Given, Value) :-
    term_string(Term, Given, ReadOptions),
    ( option(variable_names(Bindings), ReadOptions) -> Value = Term-Bindings ; Value = Term ).

%! argv_usage(+Level): Lists the options of opt_type/3 on user_error, with their opt_help/2 and opt_meta/2.
argv_usage(_) :-
    ( declared_text(opt_help(help(header), Header)) -> format(user_error, "~w~n", [Header]) ; true ),
    ( declared_text(opt_help(help(usage), Usage)) -> true ; Usage = " [options]" ),
    format(user_error, "Usage:~w~n~nOptions:~n", [Usage]),
    forall(distinct(Name, user:opt_type(_, Name, Type)), print_option_usage(Name, Type)),
    ( declared_text(opt_help(help(footer), Footer)) -> format(user_error, "~w~n", [Footer]) ; true ).

declared_text(Goal) :- '$head_property'(Goal, interpreted), once(user:Goal).

print_option_usage(Name, Type) :-
    (   switch_value(Type, _) -> Meta = ''
    ;   declared_text(opt_meta(Name, Meta)) -> true
    ;   functor(Type, TypeName, _), upcase_atom(TypeName, Meta)
    ),
    findall(Form, ( user:opt_type(Flag, Name, _), flag_form(Flag, Meta, Form) ), Forms),
    atomic_list_concat(Forms, ', ', Synopsis),
    ( declared_text(opt_help(Name, Help)) -> true ; Help = '' ),
    format(user_error, "~w ~t~28|~w~n", [Synopsis, Help]).

flag_form(Flag, Meta, Form) :-
    ( atom_length(Flag, 1) -> Dashes = (-), Separator = ' ' ; Dashes = (--), Separator = (=) ),
    ( Meta == '' -> Parts = [Dashes, Flag] ; Parts = [Dashes, Flag, Separator, Meta] ),
    atomic_list_concat(Parts, Form).
