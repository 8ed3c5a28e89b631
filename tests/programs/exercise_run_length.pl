% Packing, encoding and decoding runs of equal elements.
pack([], []).
pack([X|Xs], [Z|Zs]) :- transfer(X, Xs, Ys, Z), pack(Ys, Zs).

transfer(X, [], [], [X]).
transfer(X, [Y|Ys], [Y|Ys], [X]) :- X \= Y.
transfer(X, [X|Xs], Ys, [X|Zs]) :- transfer(X, Xs, Ys, Zs).

encode(L, E) :- pack(L, P), maplist(run, P, E).
run([X], X) :- !.
run([X|Xs], [N,X]) :- length([X|Xs], N).

decode([], []).
decode([[N,X]|T], L) :- !, length(Run, N), maplist(=(X), Run), decode(T, R), append(Run, R, L).
decode([X|T], [X|R]) :- decode(T, R).

main :-
    atom_chars(aaaabccaadeeee, L),
    pack(L, P), writeln(P),
    encode(L, E), writeln(E),
    decode(E, D), atom_chars(A, D), writeln(A),
    clumped(L, Clumps), writeln(Clumps).
:- initialization(main).
