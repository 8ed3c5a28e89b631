% Counting balanced and symmetric trees by generate and test.
balanced(0, nil) :- !.
balanced(N, t(x, L, R)) :-
    N0 is N - 1, N1 is N0 div 2, N2 is N0 - N1,
    share(N1, N2, NL, NR),
    balanced(NL, L), balanced(NR, R).

share(N, N, N, N) :- !.
share(A, B, A, B).
share(A, B, B, A).

mirror(nil, nil).
mirror(t(_, L1, R1), t(_, L2, R2)) :- mirror(L1, R2), mirror(R1, L2).

symmetric(t(_, L, R)) :- mirror(L, R).

main :-
    forall(balanced(4, T), (write_canonical(T), nl)),
    forall(between(5, 13, N),
           ( findall(T, balanced(N, T), All),
             partition(symmetric, All, Yes, No),
             length(Yes, Y), length(No, Z),
             format("~t~d~4|~t~d~6+~t~d~6+~n", [N, Y, Z]) )).
:- initialization(main).
