% Loading clauses that are called while the text is still being loaded.

shape(Name, Size) :-
    member(Name, [facts, rules, called_indirectly, new_predicates, term_expansion, separate_loads]),
    member(Size, [100, 1000]).

run_shape(separate_loads, Size) :-
    !,
    abolish(item/2),
    forall(between(1, Size, N),
           ( load_items(rules, N, N, ":- multifile(item/2).\n"), item(N, _) )).
run_shape(Name, Size) :-
    load_items(Name, 1, Size, ":- discontiguous((item/2, term_expansion/2)).\nlookup(N) :- item(N, _).\n").

load_items(Name, First, Last, Header) :-
    File = 'items.pl',
    setup_call_cleanup(open(File, write, Stream),
                       ( write(Stream, Header), forall(between(First, Last, N), write_item(Name, Stream, N)) ),
                       close(Stream)),
    consult(File),
    delete_file(File).

write_item(facts, Stream, N) :-
    format(Stream, "item(~d, value).~n:- item(~d, _).~n", [N, N]).
write_item(rules, Stream, N) :-
    format(Stream, "item(~d, X) :- X is ~d + 1.~n:- item(~d, _).~n", [N, N, N]).
write_item(called_indirectly, Stream, N) :-
    format(Stream, "item(~d, X) :- X is ~d + 1.~n:- lookup(~d).~n", [N, N, N]).
write_item(new_predicates, Stream, N) :-
    format(Stream, "item~d(X) :- X is ~d + 1.~n:- item~d(_).~n", [N, N, N]).
write_item(term_expansion, Stream, N) :-
    format(Stream, "term_expansion(macro(~d), item(~d, X)) :- X = value.~nmacro(~d).~n", [N, N, N]).
