% The errors that beginners meet, caught and printed.
attempt(Goal) :-
    catch((Goal -> R = succeeded ; R = failed), error(R, _), true),
    \+ \+ ( numbervars(Goal-R, 0, _), format("~q: ~q~n", [Goal, R]) ).

:- attempt(_ is _ + 1), attempt(_ is a), attempt(a < 1).
:- attempt(atom_length(f(x), _)), attempt(atom_length(abc, foo)), attempt(atom_chars(_, _)).
:- attempt(undefined_thing(1)), attempt(call(1)), attempt(call((fail, 1))), attempt(call(_)).
:- attempt(arg(x, f(a), _)), attempt(functor(_, _, _)), attempt(_ =.. [1, 2]).
:- attempt(length(_, -1)), attempt(length(abc, _)), attempt(length([a|b], _)).
:- attempt(nth0(a, [x], _)), attempt(nth1(0, [x], _)), attempt(sum_list([a], _)).
:- attempt(between(1, a, _)), attempt(succ(_, 0)), attempt(succ(_, _)), attempt(succ(a, _)).
:- attempt(msort(foo, _)), attempt(keysort([a], _)), attempt(sort([b|_], _)).
:- attempt(assertz((foo :- 1))), attempt(assertz(atom(_))), attempt(retract(atom_length(_, _))).
:- attempt(atom_to_term('foo(', _, _)), attempt(number_codes(_, `1a`)).
:- attempt(nb_getval(absent, _)), attempt(op(1300, xfx, foo)), attempt(op(200, abc, foo)).
:- attempt(format(atom(_), "~d", [a])), attempt(format(atom(_), "~w ~w", [a])).
:- attempt(write(nowhere, x)), attempt(open('missing.txt', read, _)).
:- attempt(char_code(_, _)), attempt(sub_atom(_, _, _, _, _)), attempt(tab(a)).
:- attempt(max_list([], _)), attempt(numlist(3, 1, _)), attempt(last([], _)).
