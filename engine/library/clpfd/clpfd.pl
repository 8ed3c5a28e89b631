:- module(clpfd,
          [ op(760, yfx, #<==>), op(750, xfy, #==>), op(750, yfx, #<==), op(740, yfx, #\/),
            op(730, yfx, #\), op(720, yfx, #/\), op(710, fy, #\),
            op(700, xfx, [#>, #<, #>=, #=<, #=, #\=, in, ins, in_set]), op(450, xfx, ..)
          ]).

% The compiler puts these bodies in line, and turns '$integral'/1 into tests on the variables of the
% expression, so that on integers they are plain arithmetic.
:- '$expanded'([(#=)/2, (#\=)/2, (#=<)/2, (#>=)/2, (#<)/2, (#>)/2]).

% For a clause that runs without being compiled.
'$integral'(Term) :- integer(Term).
'$assignable'(Term) :- var(Term).

%! #=(?X, ?Y): The integer expressions are equal.
X #= Y :-
    (   '$assignable'(X), '$integral'(Y) -> X is Y
    ;   '$assignable'(Y), '$integral'(X) -> Y is X
    ;   '$integral'(X), '$integral'(Y) -> X =:= Y
    ;   '$fd_compare'(0, X, Y)
    ).
%! #\=(?X, ?Y): The integer expressions are not equal.
X #\= Y :- ( '$integral'(X), '$integral'(Y) -> X =\= Y ; '$fd_compare'(1, X, Y) ).
%! #=<(?X, ?Y): X is at most Y.
X #=< Y :- ( '$integral'(X), '$integral'(Y) -> X =< Y ; '$fd_compare'(2, X, Y) ).
%! #>=(?X, ?Y): X is at least Y.
X #>= Y :- ( '$integral'(X), '$integral'(Y) -> X >= Y ; '$fd_compare'(3, X, Y) ).
%! #<(?X, ?Y): X is less than Y.
X #< Y :- ( '$integral'(X), '$integral'(Y) -> X < Y ; '$fd_compare'(4, X, Y) ).
%! #>(?X, ?Y): X is greater than Y.
X #> Y :- ( '$integral'(X), '$integral'(Y) -> X > Y ; '$fd_compare'(5, X, Y) ).

%! in(?Var, +Domain): Var is in the domain: an integer, Low..High with inf and sup, or a union by \/.
Var in Domain :- '$fd_ins'([Var], Domain).
%! ins(+Vars, +Domain): Each is in the domain.
Vars ins Domain :- '$fd_ins'(Vars, Domain).

%! #\(+P): The constraint does not hold.
#\ P :- '$fd_formula'(P #<==> 0).
%! #<==>(?P, ?Q): Both hold, or neither. Each is a constraint, 0, 1, or a variable for its truth.
P #<==> Q :- '$fd_formula'(P #<==> Q).
%! #==>(?P, ?Q): If P holds, so does Q.
P #==> Q :- '$fd_formula'(P #==> Q).
%! #<==(?P, ?Q): If Q holds, so does P.
P #<== Q :- '$fd_formula'(P #<== Q).
%! #/\(?P, ?Q): Both hold.
P #/\ Q :- '$fd_formula'(P #/\ Q).
%! #\(?P, ?Q): Exactly one holds.
P #\ Q :- '$fd_formula'(P #\ Q).
%! #\/(?P, ?Q): At least one holds.
P #\/ Q :-
    (   acyclic_term(P-Q), fd_alternatives(P #\/ Q, Var, Domain)
    ->  Var in Domain
    ;   '$fd_formula'(P #\/ Q)
    ).

% The formula only lists values for one variable.
fd_alternatives(Formula, Var, Domain) :-
    nonvar(Formula),
    (   Formula = (P #\/ Q)
    ->  Domain = A\/B,
        fd_alternatives(P, Var, A),
        fd_alternatives(Q, Other, B),
        Var == Other
    ;   Formula = (X #= Y)
    ->  ( integer(Y) -> Var = X, Domain = Y ; integer(X), Var = Y, Domain = X ),
        var(Var)
    ;   Formula = (Var in Domain),
        var(Var)
    ).

% What is left of a long propagation. Between its turns the machine can pause.
'$fd_continue'(Propagators) :-
    '$fd_resume'(Propagators, Left),
    ( Left == [] -> true ; '$fd_continue'(Left) ).

%! sum(+Vars, +Relation, ?Expression): The sum of the variables is in the relation, such as #=, to the expression.
sum(Vars, Relation, Expression) :-
    must_be(list, Vars),
    fd_ones(Vars, Ones),
    scalar_product(Ones, Vars, Relation, Expression).

fd_ones([], []).
fd_ones([_|Vars], [1|Ones]) :- fd_ones(Vars, Ones).

%! scalar_product(+Factors, +Vars, +Relation, ?Expression): As sum/3, with each variable times its integer factor.
scalar_product(Factors, Vars, Relation, Expression) :-
    must_be(list(integer), Factors),
    must_be(list, Vars),
    fd_comparator(Relation, scalar_product_relation, Comparator),
    fd_products(Factors, Vars, 0, Sum),
    '$fd_compare'(Comparator, Sum, Expression).

fd_products([], [], Sum, Sum).
fd_products([Factor|Factors], [Var|Vars], Sum0, Sum) :- fd_products(Factors, Vars, Sum0 + Factor * ?(Var), Sum).

fd_comparator(Relation, Kind, Comparator) :-
    (   var(Relation) -> instantiation_error(Relation)
    ;   nth0(Comparator, [#=, #\=, #=<, #>=, #<, #>], Relation) -> true
    ;   domain_error(Kind, Relation)
    ).

%! chain(+Vars, +Relation): Each is in the relation to the next: #=, #=<, #>=, #< or #>.
chain(Vars, Relation) :-
    Vars ins inf..sup,
    ( Relation == (#\=) -> domain_error(chain_relation, Relation) ; true ),
    fd_comparator(Relation, chain_relation, Comparator),
    ( Vars = [First|Rest] -> fd_chain(Rest, First, Comparator) ; true ).

fd_chain([], _, _).
fd_chain([Var|Vars], Previous, Comparator) :-
    '$fd_compare'(Comparator, Previous, Var),
    fd_chain(Vars, Var, Comparator).

%! zcompare(?Order, ?X, ?Y): As compare/3 on integers, as soon as enough is known.
zcompare(Order, X, Y) :-
    (   integer(X), integer(Y)
    ->  compare(Found, X, Y),
        Order = Found
    ;   var(Order)
    ->  freeze(Order, clpfd:zcompare(Order, X, Y)),
        '$fd_global'(order, zcompare(Order, X, Y), Order, [X, Y])
    ;   fd_ordered(Order, ?(X), ?(Y))
    ).

fd_ordered(<, X, Y) :- X #< Y.
fd_ordered(=, X, Y) :- X #= Y.
fd_ordered(>, X, Y) :- X #> Y.

%! transpose(+Rows, ?Columns): The columns of a list of lists of one length.
transpose(Rows, Columns) :-
    must_be(list, Rows),
    (   Rows = [First|Others]
    ->  maplist(system:same_length(First), Others),
        fd_columns(First, Rows, Columns)
    ;   Columns = []
    ).

fd_columns([], _, []).
fd_columns([_|Count], Rows, [Column|Columns]) :-
    fd_first_column(Rows, Column, Rests),
    fd_columns(Count, Rests, Columns).

fd_first_column([], [], []).
fd_first_column([[Item|Rest]|Rows], [Item|Items], [Rest|Rests]) :- fd_first_column(Rows, Items, Rests).
