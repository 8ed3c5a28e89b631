% The farmer, the wolf, the goat and the cabbage, by iterative deepening.
other(w, e).
other(e, w).

move([X,X,G,C], wolf, [Y,Y,G,C]) :- other(X, Y).
move([X,W,X,C], goat, [Y,W,Y,C]) :- other(X, Y).
move([X,W,G,X], cabbage, [Y,W,G,Y]) :- other(X, Y).
move([X,W,G,C], nothing, [Y,W,G,C]) :- other(X, Y).

safe([F,W,G,C]) :- ( G == F ; G \== W, G \== C ), !.

plan([e,e,e,e], []).
plan(S, [M|Ms]) :- move(S, M, T), safe(T), plan(T, Ms).

main :-
    length(Ms, N), plan([w,w,w,w], Ms), !,
    format("~d crossings~n", [N]),
    length(Any, N),
    forall(plan([w,w,w,w], Any), (atomic_list_concat(Any, ', ', Line), writeln(Line))).
:- initialization(main).
