%! string_code(?Index, +Text, ?Code): The code at a position, counted from 1; fails beyond either end.
string_code(Index, Text, Code) :-
    (   var(Index)
    ->  string_codes(Text, Codes),
        nth1(Index, Codes, Code)
    ;   '$string_code'(Index, Text, Code)
    ).

%! text_concat(?Front, ?Back, ?Whole): atom_concat/3 on any text, giving the type of what is known.
text_concat(Front, Back, Whole) :-
    Texts = [Front, Back, Whole],
    text_concat_type(Texts, Type),
    maplist(system:known_string, Texts, [A, B, C]),
    string_concat(A, B, C),
    maplist(system:unknown_text(Type), Texts, [A, B, C]).

text_concat_type(Texts, Type) :-
    (   member(Text, Texts), string(Text)
    ->  Type = string
    ;   member(Text, Texts), nonvar(Text), Text = [First|_]
    ->  ( integer(First) -> Type = codes ; Type = chars )
    ;   Type = atom
    ).

known_string(Text, String) :-
    (   var(Text) -> true
    ;   number(Text) -> atom_string(Text, String)
    ;   text_to_string(Text, String)
    ).

unknown_text(Type, Text, String) :-
    (   var(Text) -> string_as(Type, String, Text) ; true ).

string_as(string, String, String).
string_as(atom, String, Atom) :- string_to_atom(String, Atom0), Atom = Atom0.
string_as(codes, String, Codes) :- string_codes(String, Codes).
string_as(chars, String, Chars) :- string_chars(String, Chars).

% Sends a string where format/3 would.
emit_string(Output, String) :-
    (   compound(Output),
        Output =.. [Type, Text],
        memberchk(Type, [atom, string, codes, chars])
    ->  string_as(Type, String, Text)
    ;   format(Output, "~w", [String])
    ).

%! normalize_space(+Output, +Text): Writes Text, as format/3 would, trimmed and with single spaces between its words.
normalize_space(Output, Text) :-
    '$normalize_space'(Text, String),
    emit_string(Output, String).

%! sub_atom_icasechk(+Text, ?Start, +Part): Part first occurs at Start, whatever its case.
sub_atom_icasechk(Text, Start, Part) :-
    string_lower(Text, LowerText),
    string_lower(Part, LowerPart),
    once(sub_string(LowerText, Start, _, _, LowerPart)).

%! atomic_concat(+Front, +Back, -Atom): Joins two atomic terms.
atomic_concat(Front, Back, Atom) :- atomic_list_concat([Front, Back], Atom).

%! concat_atom(+List, -Atom): atomic_list_concat/2.
concat_atom(List, Atom) :- atomic_list_concat(List, Atom).

%! concat_atom(?List, +Separator, ?Atom): atomic_list_concat/3.
concat_atom(List, Separator, Atom) :- atomic_list_concat(List, Separator, Atom).

%! string_lines(?String, ?Lines): String is the lines, each ended by a newline; the last may lack it.
string_lines(String, Lines) :-
    (   var(String)
    ->  must_be_list(Lines),
        append(Lines, [""], Ended),
        atomics_to_string(Ended, "\n", String)
    ;   split_string(String, "\n", "", Fields),
        (   append(Whole, [""], Fields) -> Lines = Whole ; Lines = Fields )
    ).

%! indent_lines(+Prefix, +Text, -String): Puts Prefix before each line that is not blank.
indent_lines(Prefix, Text, String) :- indent_lines(system:is_filled_line, Prefix, Text, String).

%! indent_lines(:Test, +Prefix, +Text, -String): Puts Prefix before each line that passes Test.
indent_lines(Test, Prefix, Text, String) :-
    split_string(Text, "\n", "", Lines),
    maplist(system:indent_line(Test, Prefix), Lines, Indented),
    atomics_to_string(Indented, "\n", String).

indent_line(Test, Prefix, Line, Indented) :-
    (   call(Test, Line) -> string_concat(Prefix, Line, Indented) ; Indented = Line ).

is_filled_line(Line) :- \+ split_string(Line, "", " \t", [""]).

%! dedent_lines(+Text, -String, +Options): Removes the indentation that all lines share; chars(Text) names its characters, and tab(Width) makes a tab stand for spaces.
dedent_lines(Text, String, Options) :-
    option(chars(Blanks), Options, " \t"),
    option(tab(TabWidth), Options, 0),
    must_be(nonneg, TabWidth),
    string_chars(Blanks, BlankChars),
    split_string(Text, "\n", "", Lines),
    maplist(system:split_indentation(BlankChars), Lines, Splits),
    convlist(system:expanded_indentation(TabWidth), Splits, Indentations),
    (   Indentations = [First|Others] -> foldl(system:common_prefix, Others, First, Common)
    ;   Common = all
    ),
    maplist(system:dedent_line(Common, TabWidth), Splits, Dedented),
    atomics_to_string(Dedented, "\n", String).

split_indentation(BlankChars, Line, Indentation-Rest) :-
    string_chars(Line, Chars),
    append(Indentation, Rest, Chars),
    \+ ( Rest = [Char|_], memberchk(Char, BlankChars) ),
    !.

% Fails for a blank line.
expanded_indentation(TabWidth, Indentation-[_|_], Expanded) :-
    foldl(system:expand_tab(TabWidth), Indentation, Parts, 0, _),
    append(Parts, Expanded).

expand_tab(TabWidth, Char, Chars, Column0, Column) :-
    (   Char == '\t', TabWidth > 0
    ->  Column is (Column0 // TabWidth + 1) * TabWidth,
        findall(' ', ( Next is Column0 + 1, between(Next, Column, _) ), Chars)
    ;   Column is Column0 + 1,
        Chars = [Char]
    ).

common_prefix(Xs, Ys, Common) :-
    (   Xs = [X|MoreXs], Ys = [X|MoreYs]
    ->  Common = [X|Rest], common_prefix(MoreXs, MoreYs, Rest)
    ;   Common = []
    ).

dedent_line(Common, TabWidth, Indentation-Rest, Line) :-
    ( Common == all -> Kept = [] ; length(Common, Width), drop_columns(Indentation, TabWidth, 0, Width, Kept) ),
    append(Kept, Rest, Chars),
    string_chars(Line, Chars).

% A tab that reaches past Width leaves spaces.
drop_columns(Chars, TabWidth, Column0, Width, Kept) :-
    (   Column0 >= Width
    ->  findall(' ', ( Next is Width + 1, between(Next, Column0, _) ), Kept, Chars)
    ;   Chars = [Char|Rest]
    ->  expand_tab(TabWidth, Char, _, Column0, Column),
        drop_columns(Rest, TabWidth, Column, Width, Kept)
    ;   Kept = []
    ).

%! atom_prefix(+Atom, +Prefix): The atom starts with the prefix.
atom_prefix(Atom, Prefix) :- sub_atom(Atom, 0, _, _, Prefix).

%! string_bytes(?String, ?Bytes, +Encoding): The text's bytes in utf8, iso_latin_1, octet or ascii.
string_bytes(String, Bytes, Encoding) :-
    must_be(oneof([utf8, text, octet, ascii, iso_latin_1]), Encoding),
    (   memberchk(Encoding-Limit, [octet-256, iso_latin_1-256, ascii-128])
    ->  ( nonvar(String) -> string_codes(String, Codes) ; must_be(codes, Bytes), Codes = Bytes ),
        ( member(Code, Codes), Code >= Limit -> representation_error(encoding) ; true ),
        ( nonvar(String) -> Bytes = Codes ; string_codes(String, Codes) )
    ;   nonvar(String) -> string_codes(String, Codes), utf8_codes(Codes, Bytes, [])
    ;   must_be_list(Bytes), once(utf8_codes(Codes, Bytes, [])), string_codes(String, Codes)
    ).

%! utf8_codes(?Codes)//: The UTF-8 bytes of the codes.
utf8_codes([Code|Codes]) --> utf8_code(Code), !, utf8_codes(Codes).
utf8_codes([]) --> [].

utf8_code(Code) -->
    (   { nonvar(Code) }
    ->  { once(( utf8_form(Lead, Following, Limit), Code < Limit )), First is Lead \/ (Code >> (6 * Following)) },
        [First],
        utf8_write(Following, Code)
    ;   [First],
        { once(( member(Following, [3, 2, 1, 0]), utf8_form(Lead, Following, _), Lead =< First )), Bits is First - Lead },
        utf8_read(Following, Bits, Code)
    ).

% The first byte's mark, how many bytes follow it, and the least code that needs more.
utf8_form(0x00, 0, 0x80).
utf8_form(0xC0, 1, 0x800).
utf8_form(0xE0, 2, 0x10000).
utf8_form(0xF0, 3, 0x200000).

utf8_write(0, _) --> !.
utf8_write(Count, Code) -->
    { Left is Count - 1, Byte is 0x80 \/ ((Code >> (6 * Left)) /\ 0x3F) },
    [Byte],
    utf8_write(Left, Code).

utf8_read(0, Code, Code) --> !.
utf8_read(Count, Bits0, Code) -->
    [Byte],
    { Left is Count - 1, Bits is (Bits0 << 6) \/ (Byte /\ 0x3F) },
    utf8_read(Left, Bits, Code).
