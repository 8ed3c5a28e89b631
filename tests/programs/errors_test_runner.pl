% A home-made unit test runner.
:- op(700, xfx, should_be).
:- op(700, xfx, should_throw).

Actual should_be Expected :- ( Actual == Expected -> true ; throw(expected(Expected, got(Actual))) ).
Goal should_throw Ball :- catch((Goal, fail), Ball, true).

test("append joins") :- append([1], [2], X), X should_be [1, 2].
test("reverse is wrong") :- reverse([1, 2], X), X should_be [1, 2].
test("division throws") :- (_ is 1 // 0) should_throw error(evaluation_error(_), _).
test("just fails") :- member(x, []).

run(Name, Body, Result) :-
    catch(( Body -> Result = pass ; Result = fail ), E, Result = error(E)),
    format("~s ~`.t ~q~50|~n", [Name, Result]).

main :-
    findall(R, (clause(test(Name), Body), run(Name, Body, R)), Rs),
    partition(==(pass), Rs, Good, Bad), maplist(length, [Good, Bad], Counts),
    format("~d good, ~d bad~n", Counts).
:- initialization(main).
