% A bank account with exceptions of its own and rollback.
:- dynamic balance/2.
balance(ann, 100).
balance(bob, 20).

change(Who, By) :-
    ( balance(Who, Old) -> true ; throw(no_account(Who)) ),
    New is Old + By,
    ( New < 0 -> throw(insufficient_funds(Who, short(New))) ; true ),
    retract(balance(Who, Old)), assertz(balance(Who, New)).

atomically(Goal) :-
    findall(balance(W, B), balance(W, B), Saved),
    catch(Goal, E, (retractall(balance(_, _)), maplist(assertz, Saved), throw(E))).

transfer(From, To, Sum) :- must_be(positive_integer, Sum), atomically((change(From, -Sum), change(To, Sum))).

try(T) :-
    catch(catch((T, R = ok), no_account(W), R = unknown(W)), E, ( E = error(R, _) -> true ; R = E )),
    setof(A-B, balance(A, B), State),
    format("~w: ~w ~w~n", [T, R, State]).

:- maplist(try, [transfer(ann, bob, 30), transfer(bob, ann, 99), transfer(ann, zed, 1), transfer(ann, bob, -5)]).
