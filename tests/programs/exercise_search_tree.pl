% A binary search tree: building, walking and drawing.
add(X, nil, t(nil, X, nil)).
add(X, t(L, Y, R), t(L1, Y, R)) :- X @< Y, add(X, L, L1).
add(X, t(L, Y, R), t(L, Y, R1)) :- X @> Y, add(X, R, R1).
add(X, t(L, X, R), t(L, X, R)).

inorder(nil) --> [].
inorder(t(L, X, R)) --> inorder(L), [X], inorder(R).

height(nil, 0).
height(t(L, _, R), H) :- height(L, A), height(R, B), H is 1 + max(A, B).

show(nil, _).
show(t(L, X, R), Indent) :-
    show(R, Indent + 3), tab(Indent), write(X), nl, show(L, Indent + 3).

main :-
    foldl(add, [5,3,18,1,4,12,21,3], nil, T),
    writeq(T), nl,
    phrase(inorder(T), Xs), writeq(Xs), nl,
    height(T, H), writeq(height(H)), nl,
    show(T, 0).
:- initialization(main).
