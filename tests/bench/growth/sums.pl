% One linear constraint over many variables, which are then bound one at a time.
:- use_module(library(clpfd)).

shape(Name, Size) :-
    member(Name, [ sum(bind), sum(label), free_total(bind), at_most(label), scalar_product(label),
                   expression(bind), nested_difference(bind),
                   unbounded(bind), reified(bind), unequal(bind), late_domains(bind),
                   sum(residual_goals) ]),
    member(Size, [1000, 10000]).

run_shape(Name, Size) :-
    Name =.. [Constraint, Use],
    length(Vars, Size),
    Half is Size // 2,
    ( memberchk(Constraint, [unbounded, late_domains]) -> true ; Vars ins 0..1 ),
    post_constraint(Constraint, Vars, Half),
    use_variables(Use, Vars).

post_constraint(sum, Vars, Half) :- sum(Vars, #=, Half).
post_constraint(free_total, Vars, _) :- sum(Vars, #=, _).
post_constraint(at_most, Vars, Half) :- sum(Vars, #=<, Half).
post_constraint(unequal, Vars, _) :- sum(Vars, #\=, 1).
post_constraint(unbounded, Vars, _) :- Vars ins 0..sup, sum(Vars, #=, _).
post_constraint(late_domains, Vars, Half) :- sum(Vars, #=, Half), maplist([Var]>>(Var in 0..1), Vars).
post_constraint(scalar_product, Vars, Half) :-
    length(Vars, Size),
    findall(Factor, ( between(1, Size, N), Factor is 1 + N mod 3 ), Factors),
    scalar_product(Factors, Vars, #>=, Half).
post_constraint(expression, Vars, Half) :- foldl(add_term, Vars, 0, Sum), Sum #= Half.
post_constraint(nested_difference, Vars, _) :- foldl(subtract_from_term, Vars, 0, Sum), Sum #= _.
post_constraint(reified, Vars, Half) :- foldl(add_term, Vars, 0, Sum), _ #<==> Sum #= Half.

add_term(Var, Sum, Sum + Var).
subtract_from_term(Var, Sum, Var - Sum).

use_variables(label, Vars) :- once(label(Vars)).
use_variables(residual_goals, Vars) :- copy_term(Vars, _, [_|_]).
use_variables(bind, Vars) :- foldl(bind_alternately, Vars, 0, _).

bind_alternately(Value, Value, Next) :- Next is 1 - Value.
