%! read_line_to_codes(+Stream, -Codes, ?Tail): A line with its newline, before Tail, which is [] at the end.
read_line_to_codes(Stream, Codes, Tail) :-
    read_string(Stream, "\n", "", Separator, Line),
    (   Separator == -1
    ->  Tail = [],
        string_codes(Line, Codes)
    ;   format(codes(Codes, Tail), '~s~n', [Line])
    ).

%! read_stream_to_codes(+Stream, -Codes): All that is left.
read_stream_to_codes(Stream, Codes) :-
    read_stream_to_codes(Stream, Codes, []).

%! read_stream_to_codes(+Stream, -Codes, ?Tail): All that is left, before Tail.
read_stream_to_codes(Stream, Codes, Tail) :-
    read_string(Stream, _, Text),
    format(codes(Codes, Tail), '~s', [Text]).

%! read_file_to_string(+File, -String, +Options): A whole file, with the options of absolute_file_name/3 and open/4.
read_file_to_string(File, String, Options) :-
    '$find_readable_file'(File, Options, Name, OpenOptions),
    setup_call_cleanup(open(Name, read, Stream, OpenOptions), read_string(Stream, _, Text), close(Stream)),
    String = Text.

%! read_file_to_codes(+File, -Codes, +Options): The same, as codes; tail(Tail) follows them.
read_file_to_codes(File, Codes, Options) :-
    option(tail(Tail), Options, []),
    read_file_to_string(File, Text, Options),
    format(codes(Codes, Tail), '~s', [Text]).

%! read_file_to_terms(+File, -Terms, +Options): Every term of a file, also with the options of read_term/2; tail(Tail) follows them.
read_file_to_terms(File, Terms, Options) :-
    option(tail(Tail), Options, []),
    '$find_readable_file'(File, Options, Name, OpenOptions),
    '$select_options'(Options, [syntax_errors, double_quotes, back_quotes, character_escapes, var_prefix, cycles, dotlists, module], ReadOptions),
    setup_call_cleanup(open(Name, read, Stream, OpenOptions),
                       system:'$read_terms'(Stream, ReadOptions, Found, Tail),
                       close(Stream)),
    Terms = Found.

'$read_terms'(Stream, Options, Terms, Tail) :-
    read_term(Stream, Term, Options),
    (   Term == end_of_file
    ->  Terms = Tail
    ;   Terms = [Term|Rest],
        '$read_terms'(Stream, Options, Rest, Tail)
    ).

'$find_readable_file'(File, Options, Name, OpenOptions) :-
    (   Options == [], atomic(File)
    ->  Name = File
    ;   once(absolute_file_name(File, Name, [access(read)|Options]))
    ),
    '$open_options'(Options, OpenOptions).

% Under `iso`, a built-in refuses the options that are meant for another, so each gets only its own.
'$open_options'(Options, OpenOptions) :-
    '$select_options'(Options,
                      [type, alias, encoding, bom, newline, eof_action, reposition, buffer, close_on_abort, locale, create, lock, wait],
                      OpenOptions).

'$select_options'(Options, Names, Selected) :-
    must_be(list, Options),
    findall(Option, ( member(Given, Options), named_option(Given, Name-Option), memberchk(Name, Names) ), Selected).
