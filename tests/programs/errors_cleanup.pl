% When cleanup handlers run.
using(Name, Goal) :-
    setup_call_cleanup(format("open ~w~n", [Name]), Goal, format("close ~w~n", [Name])).

step(Title, Goal) :-
    format("-- ~w~n", [Title]),
    catch(( Goal -> writeln(yes) ; writeln(no) ), E, writeln(caught(E))).

find(X, Xs) :- catch((member(X, Xs), X > 2, throw(found(X))), found(X), true).

main :-
    step(deterministic, (using(a, true), writeln(after))),
    step(failure, using(b, fail)),
    step(exception, using(c, using(d, throw(oops)))),
    step(cut, (using(e, member(X, [1, 2, 3])), writeln(X), X >= 2)),
    step(exhausted, forall(using(f, (Y = 1 ; Y = 2)), writeln(Y))),
    step(call_cleanup, call_cleanup(writeln(body), writeln(cleanup))),
    step(early_exit, (find(Z, [1, 5, 7]), writeln(Z))),
    step(rethrow, catch(throw(inner), inner, throw(outer))).
:- initialization(main).
