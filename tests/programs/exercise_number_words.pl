% Numbers in English.
small([zero, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve,
       thirteen, fourteen, fifteen, sixteen, seventeen, eighteen, nineteen]).
tens([twenty, thirty, forty, fifty, sixty, seventy, eighty, ninety]).
scale(1_000_000, million).
scale(1_000, thousand).
scale(100, hundred).

words(N) --> { N < 0, !, M is -N }, [minus], words(M).
words(N) --> { N < 20, !, small(Ws), nth0(N, Ws, W) }, [W].
words(N) --> { N < 100, !, divmod(N, 10, T, U), I is T - 2, tens(Ws), nth0(I, Ws, W) }, [W], rest(U).
words(N) --> { scale(S, Name), N >= S, !, divmod(N, S, Q, R) }, words(Q), [Name], rest(R).

rest(0) --> !.
rest(N) --> words(N).

main :-
    forall(member(N, [0, 13, 40, -175, 1001, 12345678]),
           ( phrase(words(N), Ws), atomic_list_concat(Ws, ' ', Text),
             format("~t~D~12| ~w~n", [N, Text]) )).
:- initialization(main).
