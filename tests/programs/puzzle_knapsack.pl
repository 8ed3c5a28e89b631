% The best load for a knapsack, and change for a sum.
item(map, 9, 150). item(compass, 13, 35). item(water, 153, 200). item(sandwich, 50, 160).
item(glucose, 15, 60). item(tin, 68, 45). item(banana, 27, 60). item(cheese, 23, 30).

pack([], _, [], 0).
pack([item(N, W, V)|Is], Room, [N|Ns], Total) :-
    W =< Room, Left is Room - W, pack(Is, Left, Ns, T), Total is T + V.
pack([_|Is], Room, Ns, Total) :- pack(Is, Room, Ns, Total).

change(0, [], []).
change(Sum, [C|Cs], [N*C|R]) :-
    Most is Sum // C, between(0, Most, N), Left is Sum - N * C, change(Left, Cs, R).

main :-
    findall(item(N, W, V), item(N, W, V), Items),
    aggregate_all(max(T, Ns), pack(Items, 200, Ns, T), Best), writeln(Best),
    aggregate_all(r(count, max(W), min(V), sum(W)), item(_, W, V), Summary), writeln(Summary),
    findall(R, change(100, [50, 25, 10, 5], R), Rs), length(Rs, Ways), last(Rs, Last),
    writeln(Ways:Last).
:- initialization(main).
