% Identifying an animal by asking questions, and remembering the answers.
:- dynamic yes/1, no/1.

animal(cheetah) :- mammal, carnivore, verify(tawny), verify(dark_spots).
animal(tiger) :- mammal, carnivore, verify(tawny), verify(black_stripes).
animal(penguin) :- verify(feathers), verify(swims).
animal(unknown).

mammal :- verify(hair), !.
mammal :- verify(milk).
carnivore :- verify(eats_meat).

verify(S) :- ( yes(S) -> true ; no(S) -> fail ; ask(S) ).

ask(Question) :-
    write('Does it have the attribute: '), write(Question), write('? '),
    read(Response), write(Response), nl,
    ( (Response == yes ; Response == y) -> assert(yes(Question)) ; assert(no(Question)), fail ).

undo :- retract(yes(_)), fail.
undo :- retract(no(_)), fail.
undo.

go :- prompt(_, ''), animal(A), !, format('I guess: ~w~n', A), listing([yes/1, no/1]), undo.
:- initialization(go).
