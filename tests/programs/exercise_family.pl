% A family database, queried with setof and bagof.
male(tom). male(bob). male(jim).
female(pam). female(liz). female(ann). female(pat).

parent(pam, bob).
parent(tom, bob).
parent(tom, liz).
parent(bob, ann).
parent(bob, pat).
parent(pat, jim).

sister(X, Y) :- parent(P, X), parent(P, Y), female(X), X \== Y.
aunt(X, Y) :- parent(P, Y), sister(X, P).
ancestor(X, Y) :- parent(X, Y).
ancestor(X, Y) :- parent(X, Z), ancestor(Z, Y).

main :-
    forall(bagof(C, parent(P, C), Cs), format("~w has ~w~n", [P, Cs])),
    setof(P, C^parent(P, C), Parents), writeln(Parents),
    setof(X-Y, aunt(X, Y), Aunts), writeln(Aunts),
    setof(A-Ds, setof(D, ancestor(A, D), Ds), Lines), writeln(Lines),
    ( bagof(C, parent(jim, C), _) -> writeln(some) ; writeln(none) ),
    listing(male/1).
:- initialization(main).
