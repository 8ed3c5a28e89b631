% What is/2 makes of the usual suspects.
show(E) :-
    catch(V is E, error(Error, _), V = Error),
    format("~q~t~28|~q~n", [E, V]).

:- maplist(show, [7 / 2, 8 / 2, -7 // 2, -7 div 2, -7 mod 2, -7 rem 2, 7 mod -2]).
:- maplist(show, [2 ** 3, 2 ** -1, 2 ** 0.5, 2 ^ 100, 2.0 ^ 3, 0 ^ 0]).
:- maplist(show, [round(2.5), round(-2.5), ceiling(2.1), floor(-2.1), integer(2.5), truncate(-2.9)]).
:- maplist(show, [float_integer_part(-2.5), float_fractional_part(2.75), sign(-3), sign(2.0)]).
:- maplist(show, [max(1, 2.0), min(1, 2.0), abs(-0.0), gcd(12, -18), copysign(2, -1)]).
:- maplist(show, [pi, e, exp(1), log(10), atan2(1, 1), atan(1, 2), sinh(1)]).
:- maplist(show, [0.1 + 0.2, 1.0e15, 1.0e16 * 10, 1.0e-5 / 10, 1 / 3.0, epsilon, inf]).
:- maplist(show, [5 /\ 3, 5 \/ 3, 5 xor 3, \ 5, 1 << 70, -16 >> 2, 0'a, [0'b], "c"]).
:- maplist(show, [1 / 0, 1 / 0.0, sqrt(-1), log(0), 1.0e308 * 10, foo + 1, 1 + f(2)]).
:- maplist(show, [2.5 mod 2, 1 << 1.0, acos(2)]).

:- X = 1 + 2, Y is X * 2,
   writeln(X * 2 = Y).
:- forall(member(G, [1 =:= 1.0, 1 < 2.5, 2 ** 64 > 1.0e19, 3 is 1.5 * 2]),
          ( G -> writeln(true) ; writeln(false) )).
