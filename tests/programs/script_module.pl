/* A stack, written as a module
   with documentation and declarations. */
:- module(stack, [new/1, push/3, pop/3, drain/2]).
:- use_module(library(lists), [reverse/2]).
:- set_prolog_flag(double_quotes, codes).
:- style_check(-singleton).
:- meta_predicate drain(1, +).

%!  new(-Stack) is det.
new(stack([])).

%!  push(+Item, +Stack0, -Stack) is det.
push(X, stack(Xs), stack([X|Xs])).

%!  pop(-Item, +Stack0, -Stack) is semidet.
pop(X, stack([X|Xs]), stack(Xs)).

drain(Goal, S0) :- ( pop(X, S0, S) -> call(Goal, X), drain(Goal, S) ; true ).

main :-
    new(Empty), foldl(push, "abc", Empty, S), print(S), nl,
    stack:drain(put_code, S), nl,
    lists:append([1], [2], L), reverse(L, R), print(R), nl.
:- initialization(main).
