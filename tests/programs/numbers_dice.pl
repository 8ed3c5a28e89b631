% Random choices, checked by what must hold of them.
:- use_module(library(random)).

roll(Sum) :- random_between(1, 6, A), B is random(6) + 1, Sum is A + B.

card(R-S) :- member(S, [clubs, diamonds, hearts, spades]), between(1, 13, R).

check(Name, Goal) :- ( Goal -> R = ok ; R = wrong ), format("~w: ~w~n", [Name, R]).

main :-
    set_random(seed(42)),
    length(Rolls, 3000), maplist(roll, Rolls), sort(Rolls, Seen), writeln(Seen),
    findall(C, card(C), Deck), random_permutation(Deck, Shuffled),
    check(shuffle, (Shuffled \== Deck, msort(Shuffled, S), msort(Deck, S))),
    check(member, (random_member(C, Deck), card(C))),
    check(select, (random_select(_, Deck, Rest), length(Rest, 51))),
    check(float, (random(X), X > 0, X < 1, Y is random_float, float(Y))),
    check(lottery, (randseq(6, 49, Balls), is_set(Balls), length(Balls, 6))),
    check(repeatable, (set_random(seed(7)), roll(A), set_random(seed(7)), roll(A))).
:- initialization(main).
