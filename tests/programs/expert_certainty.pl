% Diagnosis with certainty factors.
rule(flu, [fever, aches, cough], 0.8).
rule(flu, [fever, exposure], 0.6).
rule(cold, [cough, sneezing, not(fever)], 0.9).
rule(allergy, [sneezing, itchy_eyes], 0.7).

observed(fever, 0.7). observed(aches, 1). observed(cough, 0.9).
observed(sneezing, 0.4). observed(exposure, 0.5).

certainty(not(S), C) :- !, certainty(S, D), C is 1 - D.
certainty(S, C) :- observed(S, C), !.
certainty(S, C) :-
    findall(X, (rule(S, Ifs, F), maplist(certainty, Ifs, Cs), min_list(Cs, M), X is F * M), Xs),
    foldl([X, A, B]>>(B is A + X * (1 - A)), Xs, 0, C).

main :-
    setof(D, Ifs^F^rule(D, Ifs, F), Diseases),
    maplist(certainty, Diseases, Cs), pairs_keys_values(Pairs, Cs, Diseases),
    sort(0, @>=, Pairs, Ranked),
    forall(member(C-D, Ranked), (P is C * 100, format("~w~t~10|~1f% (~w)~n", [D, P, C]))).
:- initialization(main).
