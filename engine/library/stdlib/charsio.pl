%! read_from_chars(+Codes, -Term): Reads a term from text.
read_from_chars(Codes, Term) :-
    read_term_from_atom(Codes, Term, []).

%! read_term_from_chars(+Codes, -Term, +Options): The same, with the options of read_term/2.
read_term_from_chars(Codes, Term, Options) :-
    read_term_from_atom(Codes, Term, Options).

%! read_from_codes(+Codes, -Term): Reads a term from text.
read_from_codes(Codes, Term) :-
    read_term_from_atom(Codes, Term, []).

%! open_chars_stream(+Codes, -Stream): open_string/2.
open_chars_stream(Codes, Stream) :-
    open_string(Codes, Stream).

%! with_output_to_chars(:Goal, -Codes): What the goal writes.
with_output_to_chars(Goal, Codes) :-
    with_output_to(codes(Codes), Goal).

%! write_to_chars(@Term, -Codes): What write/1 would write.
write_to_chars(Term, Codes) :-
    format(codes(Codes), '~w', [Term]).

%! format_to_chars(+Format, +Arguments, -Codes): What format/2 would write.
format_to_chars(Format, Arguments, Codes) :-
    format(codes(Codes), Format, Arguments).

%! sformat(-String, +Format): What format/1 would write.
sformat(String, Format) :-
    format(string(String), Format, []).

%! sformat(-String, +Format, +Arguments): What format/2 would write.
sformat(String, Format, Arguments) :-
    format(string(String), Format, Arguments).

%! swritef(-String, +Format, +Arguments): What writef/2 would write.
swritef(String, Format, Arguments) :-
    with_output_to(string(String), system:writef(Format, Arguments)).

%! swritef(-String, +Format): What writef/1 would write.
swritef(String, Format) :-
    swritef(String, Format, []).

%! format_to_codes(+Format, +Arguments, -Codes): What format/2 would write.
format_to_codes(Format, Arguments, Codes) :-
    format(codes(Codes), Format, Arguments).

%! write_to_codes(@Term, -Codes): What write/1 would write.
write_to_codes(Term, Codes) :-
    write_to_chars(Term, Codes).

%! with_output_to_codes(:Goal, -Codes): What the goal writes.
with_output_to_codes(Goal, Codes) :-
    with_output_to(codes(Codes), Goal).

%! read_term_from_codes(+Codes, -Term, +Options): Reads a term from text, with the options of read_term/2.
read_term_from_codes(Codes, Term, Options) :-
    read_term_from_atom(Codes, Term, Options).

%! open_codes_stream(+Codes, -Stream): open_string/2.
open_codes_stream(Codes, Stream) :-
    open_string(Codes, Stream).

%! atom_to_chars(+Atom, -Codes): atom_codes/2.
atom_to_chars(Atom, Codes) :-
    atom_codes(Atom, Codes).

%! number_to_chars(+Number, -Codes): number_codes/2.
number_to_chars(Number, Codes) :-
    number_codes(Number, Codes).
