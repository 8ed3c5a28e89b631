% Generating clauses while loading.
term_expansion(record(Spec), Clauses) :-
    Spec =.. [Name|Fields], length(Fields, N),
    findall(Head,
            ( nth1(I, Fields, F), atomic_list_concat([Name, F], '_', Getter),
              functor(R, Name, N), arg(I, R, V), Head =.. [Getter, R, V] ),
            Clauses).
term_expansion(squares(N), Clauses) :-
    findall(square(I, S), (between(1, N, I), S is I * I), Clauses).

record(point(x, y)).
record(book(title, author, year)).
squares(4).

main :-
    point_y(point(1, 2), Y), writeln(Y),
    book_author(book('Emma', 'Austen', 1815), A), writeln(A),
    listing(book_year/2), listing(square/2),
    dcg_translate_rule((greeting --> [hello], name), Clause), assertz(Clause),
    assertz(name([world|T], T)), phrase(greeting, L), writeln(L).
:- initialization(main).
