% Reading and evaluating S-expressions.
:- use_module(library(dcg/basics)).

sexp(X) --> blanks, ( "(" -> items(X) ; integer(X) -> [] ; symbol(X) ).
items([]) --> blanks, ")", !.
items([X|Xs]) --> sexp(X), items(Xs).
symbol(S) --> string_without(`() \n`, [C|Cs]), { atom_codes(S, [C|Cs]) }.

eval(N, _, N) :- number(N), !.
eval(S, Env, V) :- atom(S), !, ( memberchk(S-V, Env) -> true ; V = primitive(S) ).
eval([quote, X], _, X) :- !.
eval([if, C, A, B], Env, V) :- !, ( eval(C, Env, true) -> eval(A, Env, V) ; eval(B, Env, V) ).
eval([lambda, Ps, Body], Env, closure(Ps, Body, Env)) :- !.
eval([letrec, F, Def, Body], Env, V) :- !, eval(Def, [F-C|Env], C), eval(Body, [F-C|Env], V).
eval(Call, Env, V) :- maplist(eval_in(Env), Call, [F|Args]), apply(F, Args, V).
eval_in(Env, X, V) :- eval(X, Env, V).

apply(closure(Ps, Body, Env), Args, V) :-
    pairs_keys_values(New, Ps, Args), append(New, Env, Env1), eval(Body, Env1, V).
apply(primitive(<), [A, B], V) :- !, ( A < B -> V = true ; V = false ).
apply(primitive(cons), [A, B], [A|B]) :- !.
apply(primitive(Op), Args, V) :- E =.. [Op|Args], V is E.

run(Codes) :- phrase(sexp(X), Codes), eval(X, [], V), print(V), nl.

:- run(`(letrec f (lambda (n) (if (< n 1) 1 (* n (f (- n 1))))) (f 25))`).
:- run(`((lambda (x) (cons x (quote (b (c + d))))) 1)`).
