% Frames with inheritance, defaults and computed slots.
:- discontiguous slot/3, isa/2.

slot(bird, moves, flying).
slot(bird, legs, 2).
isa(bird, animal).
slot(animal, alive, true).
slot(animal, pounds, compute(Self, P, (value(Self, kilos, K), P is round(K * 2.2046)))).
isa(penguin, bird).
slot(penguin, moves, swimming).
slot(penguin, kilos, 23).
isa(pingu, penguin).
slot(pingu, kilos, 4.5).
isa(tweety, bird).

inherited(F, S, V) :- slot(F, S, V), !.
inherited(F, S, V) :- isa(F, Parent), inherited(Parent, S, V).

value(F, S, V) :- inherited(F, S, X), ( X = compute(F, V, Goal) -> call(Goal) ; V = X ).

:- forall((member(F, [pingu, penguin, tweety]), member(S, [moves, legs, pounds])),
          ( value(F, S, V) -> format("~w.~w = ~w~n", [F, S, V]) ; format("~w.~w unknown~n", [F, S]) )).
