%! see(+File): Makes a file, a stream or `user` the current input.
see(File) :-
    '$edinburgh_stream'(File, read, user_input, Stream),
    '$remember_stream'('$seeing', current_input),
    set_input(Stream).

%! seen: Closes the current input, and goes back to the one before.
seen :-
    current_input(Stream),
    close(Stream),
    '$recall_stream'('$seeing', user_input, Earlier),
    set_input(Earlier).

%! seeing(?Stream): The current input; `user` for user_input.
seeing(Name) :-
    current_input(Stream),
    '$edinburgh_name'(Stream, user_input, Name).

%! tell(+File): Makes a file, a stream or `user` the current output.
tell(File) :-
    '$tell'(File, write).

%! append(+File): As tell/1, but adds to the file.
append(File) :-
    '$tell'(File, append).

%! told: Closes the current output, and goes back to the one before.
told :-
    current_output(Stream),
    close(Stream),
    '$recall_stream'('$telling', user_output, Earlier),
    set_output(Earlier).

%! telling(?Stream): The current output; `user` for user_output.
telling(Name) :-
    current_output(Stream),
    '$edinburgh_name'(Stream, user_output, Name).

'$tell'(File, Mode) :-
    '$edinburgh_stream'(File, Mode, user_output, Stream),
    '$remember_stream'('$telling', current_output),
    set_output(Stream).

'$edinburgh_stream'(File, Mode, User, Stream) :-
    (   File == user
    ->  Stream = User
    ;   is_stream(File)
    ->  Stream = File
    ;   atom(File), stream_property(Stream, file_name(File)), stream_property(Stream, mode(Mode))
    ->  true
    ;   open(File, Mode, Stream)
    ).

'$edinburgh_name'(Stream, User, Name) :-
    ( stream_property(Stream, alias(User)) -> Name = user ; Name = Stream ).

'$remember_stream'(Key, Current) :-
    call(Current, Stream),
    ( get_durable(Key, Earlier) -> true ; Earlier = [] ),
    set_durable(Key, [Stream|Earlier]).

'$recall_stream'(Key, User, Stream) :-
    (   get_durable(Key, [Last|Earlier])
    ->  set_durable(Key, Earlier),
        ( is_stream(Last) -> Stream = Last ; Stream = User )
    ;   Stream = User
    ).

%! get0(?Code): get_code/1.
get0(Code) :- get_code(Code).

%! get0(+Stream, ?Code): get_code/2.
get0(Stream, Code) :- get_code(Stream, Code).

%! get(?Code): Reads the next code that is not white space, or -1.
get(Code) :- get(current_input, Code).

%! get(+Stream, ?Code): The same, on that stream.
get(Stream, Code) :-
    get_code(Stream, Next),
    ( Next >= 0, Next =< 32 -> get(Stream, Code) ; Code = Next ).

%! put(+Char): Writes a character or a code.
put(Char) :- put(current_output, Char).

%! put(+Stream, +Char): The same, on that stream.
put(Stream, Char) :-
    ( atom(Char) -> put_char(Stream, Char) ; Code is Char, put_code(Stream, Code) ).

%! skip(+Char): Reads up to and including a character or a code.
skip(Char) :- skip(current_input, Char).

%! skip(+Stream, +Char): The same, on that stream.
skip(Stream, Char) :-
    ( atom(Char) -> char_code(Char, Sought) ; Sought is Char ),
    read_string(Stream, [Sought], '', _, _).

%! display(@Term): Writes the term with quotes, and without operators.
display(Term) :-
    write_term(Term, [quoted(true), ignore_ops(true)]).

%! writef(+Format): writef/2 with no arguments.
writef(Format) :- writef(Format, []).

%! writef(+Format, +Arguments): Writes an argument at each %w, %d, %p and %s, and in a column at such as %8L, %8R and %8C; \n and \l end a line, and \65 is a character by its decimal code.
writef(Format, Arguments) :-
    text_to_string(Format, String),
    string_chars(String, Chars),
    '$writef'(Chars, Arguments).

'$writef'([], _).
'$writef'([Char|Chars], Arguments) :-
    (   Char == '%', '$writef_field'(Arguments, Later, Chars, Rest)
    ->  '$writef'(Rest, Later)
    ;   Char == (\), '$writef_character'(Escaped, Chars, Rest)
    ->  put_char(Escaped),
        '$writef'(Rest, Arguments)
    ;   put_char(Char),
        '$writef'(Chars, Arguments)
    ).

% After a backslash: a letter, or up to three digits of an ASCII code in decimal.
'$writef_character'(Char) --> [Letter], { '$writef_escape'(Letter, Char) }.
'$writef_character'(Char) -->
    '$writef_digit'(First),
    '$writef_code'(2, First, Code),
    { Code < 128, char_code(Char, Code) }.

'$writef_code'(MaxDigits, Code0, Code) -->
    (   { MaxDigits > 0 }, '$writef_digit'(Digit)
    ->  { Remaining is MaxDigits - 1, Code1 is 10 * Code0 + Digit }, '$writef_code'(Remaining, Code1, Code)
    ;   { Code = Code0 }
    ).

'$writef_digit'(Digit) --> [Char], { char_type(Char, digit(Digit)) }.

'$writef_field'([Argument|Later], Later) --> [d], { write_term(Argument, [quoted(true), ignore_ops(true)]) }.
'$writef_field'([Argument|Later], Later) -->
    [Letter], { '$writef_directive'(Letter, Directive), format(Directive, [Argument]) }.
'$writef_field'(Arguments, Arguments) --> [f].
'$writef_field'([Argument, Times|Later], Later) --> [r], { forall(between(1, Times, _), write(Argument)) }.
'$writef_field'([Argument|Later], Later) -->
    '$writef_width'(0, Width), [Letter],
    {   upcase_atom(Letter, Alignment),
        write_length(Argument, Length, [numbervars(true)]),
        Room is max(Width - Length, 0),
        memberchk(Alignment-After, ['L'-Room, 'R'-0, 'C'-(Room // 2)]),
        tab(Room - After),
        write(Argument),
        tab(After)
    }.

'$writef_width'(Width0, Width) -->
    (   '$writef_digit'(Digit)
    ->  { Width1 is 10 * Width0 + Digit }, '$writef_width'(Width1, Width)
    ;   { Width = Width0, Width > 0 }
    ).

'$writef_directive'(w, '~w').
'$writef_directive'(p, '~p').
'$writef_directive'(s, '~s').
'$writef_directive'(n, '~c').

'$writef_escape'(n, '\n').
'$writef_escape'(l, '\n').
'$writef_escape'(r, '\r').
'$writef_escape'(t, '\t').
'$writef_escape'(\, \).
'$writef_escape'('%', '%').
