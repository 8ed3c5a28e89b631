% Grammar rules that thread a state, with pushback and call//N.
state(S), [S] --> [S].
state(S0, S), [S] --> [S0].

label(leaf(X), leaf(N-X)) --> state(N, M), { M is N + 1 }.
label(node(L, R), node(A, B)) --> label(L, A), label(R, B).

peek(X), [X] --> [X].

each(_, []) --> [].
each(G, [X|Xs]) --> call(G, X), each(G, Xs).
twice(X) --> [X, X].

word([C|Cs]) --> \+ [stop], [C], !, word(Cs).
word([]) --> [].

main :-
    phrase((label(node(node(leaf(a), leaf(b)), leaf(c)), T), state(Next)), [0], _),
    writeln(T/Next),
    phrase(peek(X), [p, q], Rest), writeln(X/Rest),
    phrase(each(twice, [1, 2]), L), writeln(L),
    phrase(word(W), [a, b, stop, c], After), writeln(W/After),
    catch(phrase(twice(_), text), error(E, _), (print(E), nl)).
:- initialization(main).
