% The Fano plane, with lex_chain/1 to break its symmetries.
:- use_module(library(clpfd)).

meet([]).
meet([Row|Rows]) :- maplist(once_in_common(Row), Rows), meet(Rows).
once_in_common(Xs, Ys) :- maplist([X,Y,P]>>(P #= X*Y), Xs, Ys, Ps), sum(Ps, #=, 1).
three(Line) :- sum(Line, #=, 3).

main :-
    length(Rows, 7), maplist(same_length(Rows), Rows), append(Rows, Vars), Vars ins 0..1,
    transpose(Rows, Columns), maplist(three, Rows), maplist(three, Columns), meet(Rows),
    lex_chain(Rows), lex_chain(Columns), label(Vars), maplist(writeln, Rows).

:- initialization(main).
