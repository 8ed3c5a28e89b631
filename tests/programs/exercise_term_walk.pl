% Taking terms apart with univ, functor and arg.
substitute(Old, New, T, New) :- T == Old, !.
substitute(_, _, T, T) :- \+ compound(T), !.
substitute(Old, New, T, R) :-
    T =.. [F|As], maplist(substitute(Old, New), As, Bs), R =.. [F|Bs].

depth(T, 0) :- \+ compound(T), !.
depth(T, D) :- aggregate_all(max(E), (arg(_, T, A), depth(A, E)), M), D is M + 1.

kind(T, variable) :- var(T), !.
kind(T, integer) :- integer(T), !.
kind(T, float) :- float(T), !.
kind(T, atom) :- atom(T), !.
kind(T, string) :- string(T), !.
kind(T, list) :- is_list(T), !.
kind(T, N/A) :- functor(T, N, A).

main :-
    substitute(x, a+b, 2*x - f(x, [x]) / x, R), print(R), nl,
    depth(R, D), print(D), nl,
    maplist(kind, [_, 1, 1.0, a, "s", [1], a-b, {x}, -(1), - a], Ks), print(Ks), nl,
    findall(S, (sub_term(S, f(g(1), h(2, a))), atomic(S)), Ss), print(Ss), nl,
    occurrences_of_term(a, R, N), print(N), nl.
:- initialization(main).
