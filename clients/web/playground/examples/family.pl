% Facts.
parent(ann, bob).
parent(ann, cat).
parent(bob, dan).
parent(bob, eve).
parent(cat, fay).
parent(dan, gus).

% Rules. Read ":-" as "if" and "," as "and".
grandparent(Elder, Child) :-
    parent(Elder, Parent),
    parent(Parent, Child).

sibling(A, B) :-
    parent(Parent, A),
    parent(Parent, B),
    A \== B.

cousin(A, B) :-
    parent(Parent, A),
    sibling(Parent, Other),
    parent(Other, B).

% A rule may be recursive.
ancestor(Elder, Child) :-
    parent(Elder, Child).
ancestor(Elder, Child) :-
    parent(Elder, Middle),
    ancestor(Middle, Child).
