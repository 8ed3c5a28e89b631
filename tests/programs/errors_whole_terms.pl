% Printing the whole of a caught error, context included.
safely(Goal) :-
    catch(Goal, E, report(E)).

report(E) :-
    numbervars(E, 0, _, [singletons(true)]),
    format("Caught: ~p~n", [E]).

average(Xs, A) :- sum_list(Xs, S), length(Xs, N), A is S / N.

main :-
    safely(_ is 1 / 0),
    safely(_ is foo + 1),
    safely(_ is _ + 1),
    safely(atom_length(_, _)),
    safely(average([], _)),
    safely(must_be(positive_integer, 0)),
    safely(type_error(list, abc)),
    safely(throw(my_error(code(42), "text"))),
    safely(arg(a, f(x), _)).
:- initialization(main).
