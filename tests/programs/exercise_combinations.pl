% Combinations, groupings and power sets.
combination(0, _, []).
combination(K, [X|Xs], [X|Ys]) :- K > 0, K1 is K - 1, combination(K1, Xs, Ys).
combination(K, [_|Xs], Ys) :- K > 0, combination(K, Xs, Ys).

group([], [], []).
group(People, [N|Ns], [G|Gs]) :-
    combination(N, People, G),
    subtract(People, G, Rest),
    group(Rest, Ns, Gs).

subset([], []).
subset([X|T], [X|S]) :- subset(T, S).
subset([_|T], S) :- subset(T, S).

main :-
    findall(C, combination(2, [a,b,c,d], C), Cs), print(Cs), nl,
    aggregate_all(count, group([a,b,c,d,e,f,g], [2,2,3], _), N), print(N), nl,
    setof(S, subset([1,2,3], S), Power), print(Power), nl,
    forall(permutation([1,2,3], P), (write(P), write(' '))), nl.
:- initialization(main).
