% A word ladder, level by level, with a red-black tree of parents.
:- use_module(library(rbtrees)).

words([cold, cord, card, ward, warm, word, worm, corm, wold, bold]).

differ_once(A, B) :- atom_chars(A, As), atom_chars(B, Bs), select(X, As, Y, Bs), X \== Y.

discover(From-To, Seen0-New0, Seen-New) :-
    ( rb_insert_new(Seen0, To, From, Seen) -> New0 = [To|New] ; Seen = Seen0, New0 = New ).

spread([], Seen, Seen) :- !.
spread(Level, Seen0, Seen) :-
    words(Ws), findall(A-B, (member(A, Level), member(B, Ws), differ_once(A, B)), Steps),
    foldl(discover, Steps, Seen0-Next, Seen1-[]), spread(Next, Seen1, Seen).

back(start, _) --> !.
back(W, Seen) --> { rb_lookup(W, From, Seen) }, back(From, Seen), [W].

main :-
    list_to_rbtree([cold-start], T0), spread([cold], T0, T),
    phrase(back(warm, T), Ladder), writeln(Ladder),
    rb_size(T, N), rb_min(T, Min, _), rb_delete(T, Min, T1), rb_keys(T1, Keys), writeln(N-Keys).
:- initialization(main).
