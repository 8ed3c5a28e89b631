% A programming contest's input: a count, then lines of numbers.
:- initialization(main).

read_numbers(Numbers) :-
    read_line_to_codes(user_input, Codes),
    split_string(Codes, " ", " ", Parts),
    exclude(==(""), Parts, Fields),
    maplist(number_string, Numbers, Fields).

best_run(X, Here0-Best0, Here-Best) :- Here is max(X, Here0 + X), Best is max(Best0, Here).

solve(Case) :-
    read_numbers([X|Xs]),
    foldl(best_run, Xs, X-X, _-Best),
    format("Case #~d: ~d~n", [Case, Best]).

main :-
    prompt(_, ''),
    read_numbers([Count]),
    forall(between(1, Count, Case), solve(Case)),
    halt(0).
