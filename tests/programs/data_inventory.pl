% Stock kept in an assoc.
apply_event(buy(Item, N), S0, S) :-
    ( get_assoc(Item, S0, Old) -> true ; Old = 0 ), New is Old + N, put_assoc(Item, S0, New, S).
apply_event(sell(Item, N), S0, S) :-
    (   get_assoc(Item, S0, N) -> del_assoc(Item, S0, _, S)
    ;   get_assoc(Item, S0, Old, S, New), Old > N -> New is Old - N
    ;   format("cannot sell ~d ~w~n", [N, Item]), S = S0
    ).

main :-
    list_to_assoc([bolt-10, nut-5], S0),
    foldl(apply_event, [buy(gear, 2), sell(nut, 5), sell(gear, 3), buy(axle, 7), sell(bolt, 4)], S0, S),
    assoc_to_list(S, L), writeln(L),
    assoc_to_values(S, Vs), writeln(Vs),
    map_assoc([X, Y]>>(Y is X * 10), S, Tenfold), assoc_to_list(Tenfold, L10), writeln(L10),
    min_assoc(S, K, V), writeln(K-V),
    del_max_assoc(S, Last, _, Rest), assoc_to_keys(Rest, Ks), writeln(Last/Ks),
    print(S), nl,
    catch(list_to_assoc([a-1, a-2], _), error(E, _), (print(E), nl)).
:- initialization(main).
