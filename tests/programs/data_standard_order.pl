% The standard order of terms.
person(ann, 31). person(bob, 25). person(cy, 31). person(di, 25).

by_length(Order, A, B) :- length(A, M), length(B, N), compare(Order, M, N).

main :-
    Mixed = [b, 2, f(x), 1.0, 1, g(a, b), 'Z', f(a), a, -0.5, h(z), 2],
    msort(Mixed, M), print(M), nl,
    sort(0, @>, Mixed, Down), print(Down), nl,
    min_member(Min, Mixed), max_member(Max, Mixed), print(Min/Max), nl,
    findall(A-N, person(N, A), Pairs), keysort(Pairs, Stable), print(Stable), nl,
    predsort(by_length, [[a, b], [c], [d, e], []], ByLength), print(ByLength), nl,
    forall(member(X-Y, [1-1.0, a-"a", f(b)-g(a), z(a)-a(a, a), "b"-"ab"]),
           ( compare(O, X, Y), format("~q ~w ~q~n", [X, O, Y]) )),
    ( 1 =:= 1.0, 1 \== 1.0, 1 \= 1.0 -> writeln(equal_not_identical) ; true ),
    sumlist([1, 2], S),
    pairs_keys_values(Pairs, Ks, Vs), print(S-Ks-Vs), nl,
    last(Vs, L), exclude(==(L), Vs, Others), print(Others), nl.

:- initialization(main).
