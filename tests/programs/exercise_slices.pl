% Dropping, splitting, slicing and rotating lists.
drop_every(L, N, R) :- findall(X, (nth1(I, L, X), I mod N =\= 0), R).

split(L, N, Front, Back) :- length(Front, N), append(Front, Back, L).

slice(L, I, K, S) :- findall(X, (between(I, K, J), nth1(J, L, X)), S).

rotate(L, N, R) :-
    length(L, Len), M is N mod Len,
    split(L, M, A, B), append(B, A, R).

main :-
    L = [a,b,c,d,e,f,g,h],
    drop_every(L, 3, D), writeln(D),
    split(L, 3, F, B), writeln(F/B),
    slice(L, 3, 7, S), writeln(S),
    forall(member(N, [3, -2, 0, 11]), (rotate(L, N, R), format("~w: ~w~n", [N, R]))),
    nth1(2, L, X, Rest), writeln(X-Rest),
    nth0(2, Inserted, alfa, L), writeln(Inserted),
    sumlist([1,2,3.5], Sum), writeln(Sum).
:- initialization(main).
