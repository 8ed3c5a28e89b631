% From English to logic, after Montague.
:- op(500, xfy, &).
:- op(510, xfy, ==>).

sentence(P) --> noun_phrase(X, Scope, P), verb_phrase(X, Scope).
noun_phrase(X, Scope, P) --> determiner(X, R, Scope, P), noun(X, N), relative(X, N, R).
noun_phrase(X, P, P) --> [X], { member(X, [ann, bob]) }.
verb_phrase(X, P) --> [loves], noun_phrase(Y, loves(X, Y), P).
verb_phrase(X, lives(X)) --> [lives].
relative(X, N, N & P) --> [that], verb_phrase(X, P).
relative(_, N, N) --> [].
determiner(X, R, S, all(X, R ==> S)) --> [every].
determiner(X, R, S, exists(X, R & S)) --> [a].
noun(X, P) --> [N], { member(N, [man, woman]), P =.. [N, X] }.

translate(Text) :-
    split_string(Text, " ", "", Parts), maplist(atom_string, Words, Parts),
    phrase(sentence(P), Words),
    numbervars(P, 23, _),
    print(P), nl,
    write_term(P, [ignore_ops(true), numbervars(true), spacing(next_argument)]), nl.

:- translate("every man that lives loves a woman"), translate("ann loves every man that loves bob").
