:- use_module(library(clpfd)).
:- op(200, fx, o1), op(200, fy, o2), op(700, xfx, o3), op(700, xfy, o4), op(700, yfx, o5).
:- op(100, xf, o6), op(100, yf, o7), op(0, yfx, rdiv).
:- dynamic row/1, gone/0.
:- multifile open_ended/1.
:- discontiguous apart/1.
:- table path/2, cheapest(_, min).
:- ensure_loaded(helper).
:- forall(between(1, 100, N), assertz(row(N))), retract(row(50)), asserta(row(first)).
:- set_prolog_flag(double_quotes, chars).
:- create_prolog_flag(colour, red, [type(atom)]).
:- nb_setval(inherited, kept), nb_setval(dropped, soon).

terms(f(X, [X, Y|Y], g(_)), 'é', [], {}, `ab`).
numbers([1152921504606846975, 1152921504606846976, -1152921504606846977, 0.5, -0.0, 1.0e100]).
edge(a, b).
edge(b, a).
path(X, Y) :- path(X, Z), edge(Z, Y).
path(X, Y) :- edge(X, Y).
cheapest(tea, 3).
cheapest(tea, 2).
greeting --> [hello], "!", \+ [no], { true }.
sign(X, S), X < 0 => S = minus.
sign(_, S) => S = plus.
doubled(Xs, Ys) :- maplist([X, Y]>>(Y #= 2 * X), Xs, Ys).
calls(G) :- G.
shown(X) :- replaced(X).
replaced(old).
apart(1).
open_ended(1).
apart(2).
append(_, _, mine).
twice(X, Y) :- Y is 2 * X.
:- arithmetic_function(twice/1).
:- begin_tests(unit).
test(passes) :- edge(a, b).
:- end_tests(unit).
