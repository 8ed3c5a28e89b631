% An interpreter for an imperative language, with an assoc for its store.
:- op(800, xfx, :=).

run((A ; B)) --> run(A), run(B).
run(X := E) --> value(E, V), store(X, V).
run(print(E)) --> value(E, V), { writeln(V) }.
run(if(C, A, B)) --> ( test(C) -> run(A) ; run(B) ).
run(while(C, B)) --> ( test(C) -> run(B), run(while(C, B)) ; [] ).

store(X, V, S0, S) :- put_assoc(X, S0, V, S).
test(C, S, S) :- mapargs(eval(S), C, G), call(G).
value(E, V, S, S) :- eval(S, E, V).

eval(_, N, N) :- number(N), !.
eval(S, X, V) :- atom(X), !, ( get_assoc(X, S, V) -> true ; existence_error(variable, X) ).
eval(S, E, V) :- mapargs(eval(S), E, F), V is F.

main :-
    empty_assoc(S0),
    run((n := 27 ; steps := 0 ; top := n ;
         while(n > 1, (if(n mod 2 =:= 0, n := n // 2, n := 3 * n + 1) ;
                       steps := steps + 1 ; top := max(top, n))) ;
         print(steps)), S0, S),
    assoc_to_list(S, Store), writeln(Store),
    catch(run(print(y), S, _), error(E, _), writeln(E)).
:- initialization(main).
