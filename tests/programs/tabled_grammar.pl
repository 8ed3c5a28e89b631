% A left-recursive grammar of arithmetic, and the parses of an ambiguous one.

:- table expression//1, term//1, tree//1.

expression(A+B) --> expression(A), "+", term(B).
expression(A-B) --> expression(A), "-", term(B).
expression(T) --> term(T).

term(A*B) --> term(A), "*", factor(B).
term(F) --> factor(F).

factor(N) --> [C], { code_type(C, digit(N)) }.
factor(E) --> "(", expression(E), ")".

tree(node(L, R)) --> tree(L), tree(R).
tree(leaf) --> [_].

show(Text) :-
    string_codes(Text, Codes),
    (   phrase(expression(E), Codes)
    ->  Value is E, format("~s = ~k = ~d~n", [Codes, E, Value])
    ;   format("~s has no parse~n", [Codes])
    ).

:- maplist(show, ["1-2-3", "2*3+4*5", "2*(3+4)*5", "1+", "((7))"]).
:- forall(between(1, 6, N),
          ( numlist(1, N, Leaves),
            aggregate_all(count, phrase(tree(_), Leaves), Trees),
            format("~d leaves: ~d trees~n", [N, Trees]) )).
