% Production rules, fired until nothing new follows.
:- op(800, fx, if), op(700, xfx, then), op(300, xfy, or), op(200, xfy, and).
:- dynamic fact/1.

if hall_wet and kitchen_dry then leak_in_bathroom.
if hall_wet and bathroom_dry then problem_in_kitchen.
if window_closed or no_rain then no_water_from_outside.
if problem_in_kitchen and no_water_from_outside then leak_in_kitchen.

fact(hall_wet).
fact(bathroom_dry).
fact(window_closed).

holds(A and B) :- !, holds(A), holds(B).
holds(A or B) :- !, ( holds(A) ; holds(B) ).
holds(F) :- fact(F).

forward :-
    if Condition then F, \+ fact(F), holds(Condition), !,
    format("Derived ~w by: ~w~n", [F, if Condition then F]),
    assertz(fact(F)), forward.
forward :- writeln('No more facts').

:- forward, listing(fact).
