% Measuring four litres, breadth first.
action(_-B, fill(5), 5-B).
action(A-_, fill(3), A-3).
action(_-B, empty(5), 0-B).
action(A-_, empty(3), A-0).
action(A-B, pour(5, 3), C-D) :- T is min(A, 3 - B), C is A - T, D is B + T.
action(A-B, pour(3, 5), C-D) :- T is min(B, 5 - A), C is A + T, D is B - T.

bfs([(4-_)-Path|_], _, Steps) :- !, reverse(Path, Steps).
bfs([S-Path|Queue], Seen, Steps) :-
    findall(T-[Do:T|Path], (action(S, Do, T), \+ memberchk(T, Seen)), New),
    pairs_keys(New, States),
    append(Seen, States, Seen1),
    append(Queue, New, Queue1),
    bfs(Queue1, Seen1, Steps).

main :-
    bfs([(0-0)-[]], [0-0], Steps),
    forall(nth1(I, Steps, Step), format("~d. ~p~n", [I, Step])).
:- initialization(main).
