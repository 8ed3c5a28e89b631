%! is_alpha(?Code): code_type(Code, csym).
is_alpha(Code) :- code_type(Code, csym).

%! is_alnum(?Code): code_type(Code, alnum).
is_alnum(Code) :- code_type(Code, alnum).

%! is_ascii(?Code): code_type(Code, ascii).
is_ascii(Code) :- code_type(Code, ascii).

%! is_cntrl(?Code): code_type(Code, cntrl).
is_cntrl(Code) :- code_type(Code, cntrl).

%! is_csym(?Code): code_type(Code, csym).
is_csym(Code) :- code_type(Code, csym).

%! is_csymf(?Code): code_type(Code, csymf).
is_csymf(Code) :- code_type(Code, csymf).

%! is_digit(?Code): code_type(Code, digit).
is_digit(Code) :- code_type(Code, digit).

%! is_graph(?Code): code_type(Code, graph).
is_graph(Code) :- code_type(Code, graph).

%! is_lower(?Code): code_type(Code, lower).
is_lower(Code) :- code_type(Code, lower).

%! is_newline(?Code): code_type(Code, newline).
is_newline(Code) :- code_type(Code, newline).

%! is_period(?Code): code_type(Code, period).
is_period(Code) :- code_type(Code, period).

%! is_print(?Code): code_type(Code, print).
is_print(Code) :- code_type(Code, print).

%! is_punct(?Code): code_type(Code, punct).
is_punct(Code) :- code_type(Code, punct).

%! is_quote(?Code): code_type(Code, quote).
is_quote(Code) :- code_type(Code, quote).

%! is_space(?Code): code_type(Code, space).
is_space(Code) :- code_type(Code, space).

%! is_upper(?Code): code_type(Code, upper).
is_upper(Code) :- code_type(Code, upper).

%! is_white(?Code): code_type(Code, white).
is_white(Code) :- code_type(Code, white).

%! is_endline(?Code): code_type(Code, end_of_line).
is_endline(Code) :- code_type(Code, end_of_line).

%! is_endfile(?Code): The code is -1.
is_endfile(-1).

%! upper_lower(?Upper, ?Lower): The two cases of a letter.
upper_lower(Upper, Lower) :-
    ( nonvar(Upper) -> is_upper(Upper), to_lower(Upper, Lower) ; is_lower(Lower), to_upper(Lower, Upper) ).

%! to_lower(+Code, -Lower): The code in lower case.
to_lower(Code, Lower) :- code_type(Lower0, to_lower(Code)), Lower = Lower0.

%! to_upper(+Code, -Upper): The code in upper case.
to_upper(Code, Upper) :- code_type(Upper0, to_upper(Code)), Upper = Upper0.
