%! print_term(@Term, +Options): Writes a term with a line for each argument or item of whatever would pass right_margin(72). Also output, left_margin, tab_width, indent_arguments, operators, write_options, fullstop and nl.
print_term(Term, Options) :-
    must_be(acyclic, Term),
    option(output(Stream), Options, current_output),
    line_position(Stream, Position),
    option(left_margin(Column), Options, Position),
    must_be(nonneg, Column),
    '$boolean_option'(fullstop(FullStop), Options, false),
    '$boolean_option'(nl(NewLine), Options, false),
    get_print_style(Options, Style),
    with_output_to(string(Text), system:print_within(Term, 1200, Column, Style)),
    write(Stream, Text),
    ( FullStop == true -> write_term(Stream, '.', [partial(true)]) ; true ),
    ( NewLine == true -> nl(Stream) ; FullStop == true -> put_char(Stream, ' ') ; true ).

get_print_style(Options, style(Margin, TabWidth, Indentation, Operators, WriteOptions)) :-
    option(right_margin(Margin), Options, 72),
    must_be(integer, Margin),
    option(tab_width(TabWidth), Options, 8),
    must_be(nonneg, TabWidth),
    option(indent_arguments(Indentation), Options, auto),
    (   integer(Indentation)
    ->  must_be(nonneg, Indentation)
    ;   '$check_choice'(indent_arguments, Indentation, [auto, true, false])
    ),
    '$boolean_option'(operators(Operators), Options, true),
    option(write_options(Given), Options, []),
    must_be(list, Given),
    WriteOptions = [quoted(true), numbervars(true), portray(true)|Given].

print_within(Term, Priority, Column, Style) :-
    Style = style(Margin, _, Indentation, Operators, WriteOptions),
    Options = [priority(Priority)|WriteOptions],
    (   (   \+ compound(Term)
        ;   Operators == true, '$is_operation'(Term)
        ;   Indentation == false, \+ is_list(Term)
        ;   write_length(Term, Length, Options), Column + Length =< Margin
        )
    ->  write_term(Term, Options)
    ;   is_list(Term)
    ->  write('[ '),
        Deeper is Column + 2,
        print_lines(Term, Deeper, Style),
        start_printed_line(Column, Style),
        write(']')
    ;   Term =.. [Name|Arguments],
        format(atom(Start), '~W(', [Name, WriteOptions]),
        write(Start),
        atom_length(Start, Width),
        (   integer(Indentation), Indentation < Width
        ->  Deeper is Column + Indentation,
            start_printed_line(Deeper, Style)
        ;   Deeper is Column + Width
        ),
        print_lines(Arguments, Deeper, Style),
        write(')')
    ).

print_lines(Items, Column, Style) :-
    forall(nth1(Position, Items, Item),
           (   ( Position > 1 -> write(','), start_printed_line(Column, Style) ; true ),
               print_within(Item, 999, Column, Style)
           )).

start_printed_line(Column, style(_, TabWidth, _, _, _)) :-
    ( TabWidth =:= 0 -> Tabs = 0 ; Tabs is Column // TabWidth ),
    Spaces is Column - Tabs * TabWidth,
    format('~n~*c~*c', [Tabs, 0'\t, Spaces, 0'\s]).

%! portray_text(+Switch): While true, print/1 writes a list of three or more printable ASCII codes between back quotes, shortened to 30.
portray_text(Switch) :-
    must_be(boolean, Switch),
    create_prolog_flag(portray_text, Switch, []).

portray_code_list(Codes) :-
    Codes = [_, _, _|_],
    is_list(Codes),
    forall(member(Code, Codes), ( integer(Code), ( between(32, 126, Code) ; memberchk(Code, [9, 10, 13]) ) )),
    string_codes(Text, Codes),
    (   string_length(Text, Length), Length > 30
    ->  sub_string(Text, 0, 25, _, Start),
        sub_string(Text, _, 5, 0, End),
        format(string(Shown), '~s...~s', [Start, End])
    ;   Shown = Text
    ),
    write_term(Shown, [quoted(true), back_quotes(string)]).
