% Visiting every character of a text that has one non-ASCII character.

shape(Name, Size) :-
    member(Operation, [enumerate, forwards, backwards, scattered, from_end, codes, lengths, two_texts]),
    member(Type, [atom, string]),
    Name =.. [Operation, Type],
    member(Size, [1000, 10000]).

run_shape(Name, Size) :-
    Name =.. [Operation, Type],
    make_text(Type, 'é', Size, Text),
    (   Operation == enumerate
    ->  aggregate_all(count, get_part(Type, Text, _, _, _), Size)
    ;   make_text(Type, '€', Size, Other),
        forall(between(1, Size, Index), visit_index(Operation, Type, Text, Other, Size, Index))
    ).

make_text(Type, Char, Size, Text) :-
    Count is Size - 1,
    Goal = format(Output, "~w~*c", [Char, Count, 0'a]),
    Output =.. [Type, Text],
    call(Goal).

get_part(atom, Text, Before, After, Char) :- sub_atom(Text, Before, 1, After, Char).
get_part(string, Text, Before, After, Char) :- sub_string(Text, Before, 1, After, Char).

visit_index(forwards, Type, Text, _, _, Index) :- Before is Index - 1, get_part(Type, Text, Before, _, _).
visit_index(backwards, Type, Text, _, Size, Index) :- Before is Size - Index, get_part(Type, Text, Before, _, _).
visit_index(scattered, Type, Text, _, Size, Index) :- Before is Index * 7919 mod Size, get_part(Type, Text, Before, _, _).
visit_index(from_end, Type, Text, _, _, Index) :- After is Index - 1, get_part(Type, Text, _, After, _).
visit_index(codes, _, Text, _, _, Index) :- string_code(Index, Text, Code), get_string_code(Index, Text, Code).
visit_index(lengths, _, Text, _, Size, _) :- atom_length(Text, Size), string_length(Text, Size).
visit_index(two_texts, _, Text, Other, _, Index) :- string_code(Index, Text, _), string_code(Index, Other, _).
