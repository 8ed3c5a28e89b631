% Between atoms, strings, numbers, codes and terms.
show(Goal) :-
    ( catch(Goal, error(E, _), true) -> ( var(E) -> R = Goal ; R = E ) ; R = failed ),
    \+ \+ ( numbervars(R, 0, _), print(R), nl ).

:- show(atom_number('0x1A', _)), show(atom_number(abc, _)), show(atom_number('-3.5e2', _)).
:- show(number_codes(_, " 12")), show(number_codes(_, `3x`)).
:- show(number_string(_, "  42 ")), show(atom_string(42, _)), show(atom_string(_, "x y")).
:- show(atom_chars(_, ['1', '2'])), show(atom_length(1234, _)), show(atom_length(_, _)).
:- show(term_to_atom(f(X, _, X, 'A', "s", [1,2]), 'f(P,Q,P,\'A\',"s",[1,2])')).
:- show(term_to_atom(1 + 2 * 3, _)), show(term_string(_, "foo(Bar, baz)")).
:- show(atom_to_term('p(X, Y, X)', _, _)).
:- show(string_chars(_, [a, b])), show(string_code(2, "abc", _)), show(char_code(_, 0x41)).
:- show(text_to_string(hello, _)), show(string_to_atom("a", _)).
:- show(atomic_list_concat([a, "b", 1, 2.0], _)), show(atomic_list_concat(_, ',', 'a,,b')).
:- show(atomic_list_concat([a, _], '-', 'a-z')), show(atomic_list_concat([a, _], _)).
:- show(split_string("/home//jan/", "/", "", _)), show(split_string(" a b ", "", " ", _)).
:- show(upcase_atom('hello world', _)), show(char_type(a, to_lower(_))).
:- show(name(_, `12`)), show(name(_, `a1`)), show(sumlist([], _)).
:- show(read_term_from_atom('a:b:c', _, [])), show(format(atom(_), "~a-~a", [x, y])).
