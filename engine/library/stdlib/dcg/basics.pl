%! eos(?S0, ?S): The input is at its end.
eos([], []).

%! eol(?S0, ?S): A line ends, or the input does.
eol --> ( "\n" -> [] ; "\r\n" -> [] ; eos ).

%! remainder(-Rest, ?S0, ?S): All that is left.
remainder(Rest, Rest, []).

%! string(-Codes, ?S0, ?S): Any codes, the fewest first.
string([]) --> [].
string([Code|Codes]) --> [Code], string(Codes).

%! string_without(+Ends, -Codes, ?S0, ?S): As many codes as there are before one of Ends.
string_without(Ends, Codes) -->
    { string(Ends) -> string_codes(Ends, List) ; List = Ends },
    codes_without(List, Codes).

codes_without(Ends, [Code|Codes]) --> [Code], { \+ memberchk(Code, Ends) }, !, codes_without(Ends, Codes).
codes_without(_, []) --> [].

code_of_type(Type, Code) --> [Code], { nonvar(Code), code_type(Code, Type) }.

codes_of_type(Type, [Code|Codes]) --> [Code], { code_type(Code, Type) }, !, codes_of_type(Type, Codes).
codes_of_type(_, []) --> [].

%! white(?S0, ?S): A space or a tab.
white --> code_of_type(white, _).

%! whites(?S0, ?S): Skips spaces and tabs.
whites --> ( white -> whites ; [] ).

%! blank(?S0, ?S): One character of white space.
blank --> code_of_type(space, _).

%! blanks(?S0, ?S): Skips white space.
blanks --> ( blank -> blanks ; [] ).

%! blanks_to_nl(?S0, ?S): Skips white space through a newline, or to the end.
blanks_to_nl --> ( "\n" -> [] ; blank -> blanks_to_nl ; eos ).

%! nonblank(?Code, ?S0, ?S): One visible character.
nonblank(Code) --> [Code], { code_type(Code, graph) }.

%! nonblanks(?Codes, ?S0, ?S): As many visible characters as there are.
nonblanks(Codes) --> codes_of_type(graph, Codes).

%! alpha_to_lower(?Lower, ?S0, ?S): A letter, in lower case.
alpha_to_lower(Lower) -->
    [Code],
    { nonvar(Code) -> code_type(Code, alpha), to_lower(Code, Lower) ; Code = Lower }.

%! digit(?Code, ?S0, ?S): One decimal digit.
digit(Code) --> [Code], { code_type(Code, digit) }.

%! digits(?Codes, ?S0, ?S): As many decimal digits as there are.
digits(Codes) --> codes_of_type(digit, Codes).

%! xdigit(?Weight, ?S0, ?S): One hexadecimal digit.
xdigit(Weight) --> [Code], { code_type(Code, xdigit(Weight)) }.

%! xdigits(?Weights, ?S0, ?S): As many hexadecimal digits as there are.
xdigits([Weight|Weights]) --> xdigit(Weight), !, xdigits(Weights).
xdigits([]) --> [].

%! xinteger(?Integer, ?S0, ?S): Reads or writes a hexadecimal integer.
xinteger(Integer) -->
    (   { integer(Integer) }
    ->  { format(string(Text), "~16r", [Integer]) }, atom(Text)
    ;   ( "-" -> { Sign = -1 } ; "+" -> { Sign = 1 } ; { Sign = 1 } ),
        xdigits([Weight|Weights]),
        { foldl(system:add_hex_digit, Weights, Weight, Magnitude), Integer is Sign * Magnitude }
    ).

add_hex_digit(Weight, Value0, Value) :- Value is Value0 * 16 + Weight.

%! integer(?Integer, ?S0, ?S): Reads or writes a decimal integer, which may have a sign.
integer(Integer) -->
    (   { integer(Integer) }
    ->  atom(Integer)
    ;   signed_digits(Codes, []), { number_codes(Integer, Codes) }
    ).

%! number(?Number, ?S0, ?S): Reads or writes an integer or a float.
number(Number) -->
    (   { nonvar(Number) }
    ->  atom(Number)
    ;   signed_digits(Codes, Fraction),
        (   ".", unsigned_digits(Digits, Exponent)
        ->  { Fraction = [0'.|Digits] }
        ;   { Fraction = Exponent }
        ),
        (   ( "e" ; "E" )
        ->  signed_digits(Power, []), { Exponent = [0'e|Power] }
        ;   { Exponent = [] }
        ),
        { number_codes(Number, Codes) }
    ).

%! float(?Float, ?S0, ?S): Reads or writes a float.
float(Float) --> ( { float(Float) } -> atom(Float) ; number(Number), { float(Number), Float = Number } ).

signed_digits(Codes, Tail) -->
    (   "-" -> { Codes = [0'-|Digits] } ; "+" -> { Codes = Digits } ; { Codes = Digits } ),
    unsigned_digits(Digits, Tail).

unsigned_digits([Digit|Digits], Tail) -->
    code_of_type(digit, Digit),
    (   unsigned_digits(Digits, Tail) -> [] ; { Digits = Tail } ).

%! atom(+Atomic, ?S0, ?S): The codes of an atom, a string or a number.
atom(Atomic, Codes, Rest) :-
    nonvar(Atomic),
    (   atomic(Atomic) -> name(Atomic, Own) ; format(codes(Own), "~w", [Atomic]) ),
    append(Own, Rest, Codes).

%! prolog_var_name(-Name, ?S0, ?S): The name of a Prolog variable, as an atom.
prolog_var_name(Name) -->
    code_of_type(prolog_var_start, First),
    codes_of_type(prolog_identifier_continue, Rest),
    { atom_codes(Name, [First|Rest]) }.
