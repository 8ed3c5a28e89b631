% Routes by timetable, with times as terms.
flight(london, paris, 9:40, 11:50, [mo, tu, we]).
flight(london, zurich, 8:30, 11:20, daily).
flight(paris, rome, 12:45, 14:50, daily).
flight(zurich, rome, 11:40, 13:10, [tu]).
flight(zurich, milan, 12:30, 13:25, daily).
flight(milan, rome, 15:05, 16:15, [mo, fr]).

flies(_, daily) :- !.
flies(Day, Days) :- memberchk(Day, Days).

minutes(H:M, N) :- N is 60 * H + M.

route(To, To, _, _, []).
route(From, To, Day, Ready, [From-Via:Leaves|Legs]) :-
    flight(From, Via, Leaves, Arrives, Days), flies(Day, Days),
    minutes(Leaves, L), L >= Ready,
    minutes(Arrives, A), route(Via, To, Day, A + 40, Legs).

:- forall(member(Day, [mo, tu, su]),
          ( findall(R, route(london, rome, Day, 0, R), Rs), format("~w: ~w~n", [Day, Rs]) )).
