% A pattern-matching conversation over lines of input.
reply([_, [i, am], X], ['How long have you been', X, ?]).
reply([_, [i, like], X], ['Why do you like', X, ?]).
reply([_, [mother], _], ['Tell me about your family.']).
reply([_], ['Go on.']).

reflect(my, your) :- !.
reflect(me, you) :- !.
reflect(W, W).

respond(Line) :-
    string_lower(Line, Lower), split_string(Lower, " ", ".!?,", Parts),
    maplist([S, A]>>atom_string(A, S), Parts, Words),
    reply(Pattern, Template), append(Pattern, Words), !,
    flatten(Template, Flat), maplist(reflect, Flat, Out),
    atomic_list_concat(Out, ' ', Answer),
    format("> ~s~n~w~n", [Line, Answer]).

main :-
    prompt(_, ''),
    repeat,
    read_line_to_string(user_input, Line),
    ( Line == end_of_file -> !, writeln('Goodbye.') ; respond(Line), fail ).
:- initialization(main, main).
