% A read-evaluate-print loop over terms in a string.
:- dynamic likes/2.

session("likes(ann, tea). likes(bob, X) :- likes(ann, X).
         ?- likes(Who, What).  % a comment
         ?- X is 6 * 7, Y = 'a b'. oops(. ?- likes(cy, _).").

handle((?- Goal), Names) :-
    !,
    ( Goal *-> print(Names), nl, fail ; writeln('false.') ).
handle(Clause, _) :- assertz(Clause).

main :-
    session(Text), open_string(Text, In),
    repeat,
    catch(read_term(In, Term, [variable_names(Names)]),
          error(syntax_error(_), _),
          (writeln('syntax error'), fail)),
    ( Term == end_of_file -> ! ; handle(Term, Names), fail ),
    close(In).
:- initialization(main).
