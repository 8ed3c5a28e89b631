% Compiling expressions for a stack machine, with a peephole pass.
compile(N) --> { number(N) }, !, [push(N)].
compile(X) --> { atom(X) }, !, [load(X)].
compile(E) --> { compound_name_arguments(E, Op, Args), length(Args, N) }, foldl(compile, Args), [op(Op/N)].

optimise(Code, Better) :-
    append([Front, [push(A), push(B), op(Op/2)], Back], Code), !,
    E =.. [Op, A, B], V is E,
    append(Front, [push(V)|Back], Next), optimise(Next, Better).
optimise(Code, Code).

execute(_, push(N), S, [N|S]).
execute(Env, load(X), S, [V|S]) :- memberchk(X=V, Env).
execute(_, op(Op/N), S0, [V|S]) :-
    length(Top, N), append(Top, S, S0), reverse(Top, Args), E =.. [Op|Args], V is E.

main :-
    phrase(compile(sqrt(x * x + (2 + 2) * 4) - -y), Code),
    optimise(Code, Better),
    forall(nth0(I, Better, Op), format("~|~`0t~d~3+  ~q~n", [I, Op])),
    foldl(execute([x=3, y=1]), Better, [], Stack), writeln(Stack).
:- initialization(main).
