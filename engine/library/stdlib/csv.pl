%! csv(?Rows)//: csv//2 with no options.
csv(Rows) --> csv(Rows, []).

%! csv(?Rows, +Options)//: Writes ground row(...) terms, or else reads them. Options: separator(Code), functor(Name), arity(N), match_arity, convert, strip, ignore_quotes, case(down) and skip_header(Prefix).
csv(Rows, Options) -->
    { csv_options(Compiled, Options) },
    (   { ground(Rows) }
    ->  { arg(1, Compiled, Separator) },
        foldl(system:csv_line(Separator), Rows)
    ;   csv_header(Options),
        csv_rows(Found, Compiled),
        { Rows = Found }
    ).

%! csv_options(-Compiled, +Options): Checks the options of csv//2, and compiles them for csv_read_row/3.
csv_options(csv_options(Separator, IgnoreQuotes, Strip, Convert, Case, Name, Arity, MatchArity), Given) :-
    must_be(list, Given),
    reverse(Given, Options),  % the last of a name counts
    csv_option(separator(Separator), Options, integer, 0',),
    csv_option(ignore_quotes(IgnoreQuotes), Options, boolean, false),
    csv_option(strip(Strip), Options, boolean, false),
    csv_option(convert(Convert), Options, boolean, true),
    csv_option(case(Case), Options, oneof([down, preserve, up]), preserve),
    csv_option(functor(Name), Options, atom, row),
    csv_option(arity(Arity), Options, integer, _),
    csv_option(match_arity(MatchArity), Options, boolean, true).

csv_option(Option, Options, Type, Default) :-
    arg(1, Option, Value),
    (   option(Option, Options)
    ->  must_be(nonvar, Value),
        ( is_of_type(Type, Value) -> true ; type_error(Type, Value) )
    ;   Value = Default
    ).

% Skips the comment lines, and then the blank lines.
csv_header(Options) -->
    (   { option(skip_header(Prefix), Options) }
    ->  { string_codes(Prefix, Codes) },
        csv_comment_lines(Codes),
        csv_blank_lines
    ;   []
    ).

csv_comment_lines(Prefix) -->
    (   csv_literal(Prefix)
    ->  string_without(`\n`, _),
        ( "\n" -> csv_comment_lines(Prefix) ; [] )
    ;   []
    ).

csv_blank_lines --> ( ( "\n" ; "\r\n" ) -> csv_blank_lines ; [] ).

csv_literal(Codes, List, Rest) :- append(Codes, Rest, List).

csv_rows(Rows, Compiled) -->
    (   eos
    ->  { Rows = [] }
    ;   csv_row(Row, Compiled),
        { Rows = [Row|Rest] },
        csv_rows(Rest, Compiled)
    ).

csv_row(Row, Compiled) -->
    csv_fields(Fields, Compiled),
    {   Compiled = csv_options(_, _, _, _, _, Name, Arity, MatchArity),
        Row =.. [Name|Fields],
        length(Fields, Count),
        (   MatchArity == false -> true
        ;   Count = Arity -> true
        ;   domain_error(row_arity(Arity), Count)
        )
    }.

csv_fields([Field|Fields], Compiled) -->
    { Compiled = csv_options(Separator, IgnoreQuotes, Strip, Convert, Case, _, _, _) },
    (   { IgnoreQuotes == false }, "\""
    ->  csv_quoted(Codes)
    ;   string_without([Separator, 0'\r, 0'\n], Raw),
        { Strip == true -> split_string(Raw, "", " \t", [Text]), string_codes(Text, Codes) ; Codes = Raw }
    ),
    { csv_convert_field(Convert, Case, Codes, Field) },
    (   [Separator] -> csv_fields(Fields, Compiled)
    ;   ( "\r\n" ; "\n" ; "\r" ; eos ) -> { Fields = [] }
    ).

csv_convert_field(Convert, Case, Codes, Field) :-
    ( Convert == true -> name(Value, Codes) ; atom_codes(Value, Codes) ),
    (   ( Case == preserve ; number(Value) ) -> Field = Value
    ;   Case == down -> downcase_atom(Value, Field)
    ;   upcase_atom(Value, Field)
    ).

csv_quoted(Codes) -->
    (   "\"\"" -> { Codes = [0'"|Rest] }, csv_quoted(Rest)
    ;   "\"" -> { Codes = [] }
    ;   [Code], { Codes = [Code|Rest] }, csv_quoted(Rest)
    ).

csv_line(Separator, Row, Codes, Tail) :-
    Row =.. [_|Fields],
    char_code(Char, Separator),
    maplist(system:csv_text(Char), Fields, Texts),
    atomic_list_concat(Texts, Char, Line),
    format(codes(Codes, Tail), "~w\r\n", [Line]).

csv_text(Separator, Field, Text) :-
    must_be(atomic, Field),
    format(atom(Plain), "~w", [Field]),
    (   member(Special, [Separator, '"', '\n', '\r']), sub_atom(Plain, _, _, _, Special)
    ->  atomic_list_concat(Parts, '"', Plain),
        atomic_list_concat(Parts, '""', Doubled),
        atomic_list_concat(['"', Doubled, '"'], Text)
    ;   Text = Plain
    ).

%! csv_read_file(+File, -Rows): csv_read_file/3 with no options.
csv_read_file(File, Rows) :- csv_read_file(File, Rows, []).

%! csv_read_file(+File, -Rows, +Options): Reads a file by csv//2, also with the options of open/4; the separator of a .tsv file is a tab.
csv_read_file(File, Rows, Given) :-
    csv_file_options(File, Given, Options),
    '$open_options'(Options, OpenOptions),
    phrase_from_file(system:csv(Found, Options), File, OpenOptions),
    Rows = Found.

csv_file_options(File, Given, Options) :-
    file_name_extension(_, Extension, File),
    ( downcase_atom(Extension, tsv) -> Options = [separator(0'\t)|Given] ; Options = Given ).

%! csv_read_file_row(+File, -Row, +Options): Each row of a file on backtracking; line(Number) counts the rows from 1.
csv_read_file_row(File, Row, Given) :-
    csv_file_options(File, Given, Options),
    csv_options(Compiled, Options),
    option(line(Line), Options, _),
    '$open_options'(Options, OpenOptions),
    phrase_from_file(system:remainder(Text), File, OpenOptions),
    csv_header(Options, Text, Codes),
    csv_enumerate_rows(Codes, Compiled, 1, Line, Row).

% Each row has its own copy of Compiled, so the first does not fix the arity.
csv_enumerate_rows(Codes, Compiled, Number, Line, Row) :-
    Codes \== [],
    copy_term(Compiled, Copy),
    csv_row(Found, Copy, Codes, Rest),
    (   Line-Row = Number-Found
    ;   Next is Number + 1,
        csv_enumerate_rows(Rest, Compiled, Next, Line, Row)
    ).

%! csv_read_row(+Stream, -Row, +Compiled): The next row, or end_of_file, with options from csv_options/2.
csv_read_row(Stream, Row, Compiled) :-
    read_line_to_codes(Stream, Codes, Tail),
    (   Codes == []
    ->  Row = end_of_file
    ;   csv_complete_row(Stream, Compiled, Codes, Tail, Found),
        Row = Found
    ).

% Reads more lines while a quoted field is open.
csv_complete_row(Stream, Compiled, Codes, Tail, Row) :-
    (   \+ \+ ( Tail = [], csv_fields(_, Compiled, Codes, []) )
    ->  Tail = [],
        csv_row(Row, Compiled, Codes, [])
    ;   var(Tail),
        read_line_to_codes(Stream, Tail, Later),
        csv_complete_row(Stream, Compiled, Codes, Later, Row)
    ).

%! csv_read_stream(+Stream, -Rows, +Options): Reads the rest of a stream by csv//2.
csv_read_stream(Stream, Rows, Options) :- phrase_from_stream(system:csv(Found, Options), Stream), Rows = Found.

%! csv_write_file(+File, +Rows): csv_write_file/3 with no options.
csv_write_file(File, Rows) :- csv_write_file(File, Rows, []).

%! csv_write_file(+File, +Rows, +Options): Writes a file by csv//2, also with the options of open/4.
csv_write_file(File, Rows, Given) :-
    csv_file_options(File, Given, Options),
    csv_format_rows(Rows, Options, Codes),
    '$open_options'(Options, OpenOptions),
    setup_call_cleanup(open(File, write, Stream, OpenOptions), format(Stream, "~s", [Codes]), close(Stream)).

%! csv_write_stream(+Stream, +Rows, +Options): Writes to a stream by csv//2.
csv_write_stream(Stream, Rows, Options) :-
    csv_format_rows(Rows, Options, Codes),
    format(Stream, "~s", [Codes]).

csv_format_rows(Rows, Options, Codes) :-
    must_be(ground, Rows),
    csv(Rows, Options, Codes, []).
