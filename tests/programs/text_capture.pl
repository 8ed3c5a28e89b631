% Capturing output, and printing through hooks.
portray(money(Cents)) :- format("$~2d", [Cents]).
portray(secret(_)) :- write('***').

stars(N) :- forall(between(1, N, _), write(*)).

boxed(Goal) :-
    with_output_to(string(S), Goal),
    split_string(S, "\n", "", Lines),
    aggregate_all(max(N), (member(L, Lines), string_length(L, N)), Widest),
    Edge is Widest + 3,
    format("+~`=t~*|+~n", [Edge]),
    forall(member(L, Lines), format("| ~w~t~*||~n", [L, Edge])),
    format("+~`=t~*|+~n", [Edge]).

main :-
    boxed((stars(5), nl, print(order(money(1250), [secret(pin)])), nl, boxed(write(inner)))),
    format("~@ and ~W~n", [stars(3), 'a b'+'$VAR'(1), [quoted(true), numbervars(true)]]),
    with_output_to(codes(Cs), write(ab)), with_output_to(chars(Chars), write(ab)), writeln(Cs/Chars),
    current_output(Out), format(Out, "~a~n", done), flush_output(Out).
:- initialization(main).
