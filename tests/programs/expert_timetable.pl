% Timetabling under constraints, with options.
:- use_module(library(option)).

course(logic, ann, 30). course(algebra, ann, 80). course(java, bob, 90). course(ai, cy, 25).
room(small, 40). room(big, 100).

schedule(Options, Plan) :-
    option(slots(Slots), Options, [9, 10]),
    option(away(Away), Options, []),
    findall(C, course(C, _, _), Cs),
    foldl(book(Slots, Away), Cs, [], Plan).

book(Slots, Away, C, Plan, [at(S, R, C, T)|Plan]) :-
    course(C, T, Size), room(R, Seats), Seats >= Size, member(S, Slots),
    \+ memberchk(T-S, Away), \+ memberchk(at(S, R, _, _), Plan), \+ memberchk(at(S, _, _, T), Plan).

show(Options) :- ( schedule(Options, P) -> msort(P, S), print(S) ; write(impossible) ), nl.

:- show([]), show([away([bob-9])]), show([slots([9])]), show([slots = [8, 9, 11]]).
:- select_option(depth(D), [a(1), depth(3)], Rest), merge_options([a(2)], Rest, M), print(D-M), nl.
