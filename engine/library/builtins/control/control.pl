% Control, and the predicates that the compiler puts in line. Each of those is defined by a clause
% that calls it, so that call/N runs the same instruction.

%! true: Succeeds.
true.
%! fail: Fails.
fail :- fail.
%! false: Fails.
false :- fail.
%! repeat: Succeeds again at each backtrack.
repeat.
repeat :- repeat.

%! call(:Goal): Runs a goal; a cut in it is local.
:- meta_predicate(call(^)).
call(_) :- '$call'.
%! call(:Closure, ?A): Runs a closure with one more argument.
:- meta_predicate(call(1, ?)).
call(_, _) :- '$call'.
%! call(:Closure, ?A, ?B): Runs a closure with two more arguments.
:- meta_predicate(call(2, ?, ?)).
call(_, _, _) :- '$call'.
%! call(:Closure, ?A, ?B, ?C): Runs a closure with three more arguments.
:- meta_predicate(call(3, ?, ?, ?)).
call(_, _, _, _) :- '$call'.
%! call(:Closure, ?A, ?B, ?C, ?D): Runs a closure with four more arguments.
:- meta_predicate(call(4, ?, ?, ?, ?)).
call(_, _, _, _, _) :- '$call'.
%! call(:Closure, ?A, ?B, ?C, ?D, ?E): Runs a closure with five more arguments.
:- meta_predicate(call(5, ?, ?, ?, ?, ?)).
call(_, _, _, _, _, _) :- '$call'.
%! call(:Closure, ?A, ?B, ?C, ?D, ?E, ?F): Runs a closure with six more arguments.
:- meta_predicate(call(6, ?, ?, ?, ?, ?, ?)).
call(_, _, _, _, _, _, _) :- '$call'.
%! call(:Closure, ?A, ?B, ?C, ?D, ?E, ?F, ?G): Runs a closure with seven more arguments.
:- meta_predicate(call(7, ?, ?, ?, ?, ?, ?, ?)).
call(_, _, _, _, _, _, _, _) :- '$call'.

%! \+(:Goal): Succeeds if the goal has no solution.
:- meta_predicate(\+(0)).
\+ Goal :- \+ call(Goal).
%! once(:Goal): The goal's first solution.
:- meta_predicate(once(0)).
:- '$expanded'(once/1).
once(Goal) :- ( call(Goal) -> true ).

%! catch(:Goal, ?Catcher, :Recovery): Runs the recovery if the goal throws a ball that unifies with the catcher.
:- meta_predicate(catch(0, ?, ^)).
% The machine knows this clause's choice point, and backtracks into it with the ball.
catch(Goal, Catcher, Recovery) :-
    '$choice'(Below),
    (   call(Goal),
        '$pop'(Below)
    ;   '$caught'(Ball),
        '$recover'(Ball, Catcher, Recovery)
    ).

'$recover'(Ball, Ball, Recovery) :- !, call(Recovery).
'$recover'(Ball, _, _) :- '$throw'(Ball).

%! findall(?Template, :Goal, -List): A copy of the template for each solution of the goal.
:- meta_predicate(findall(?, 0, ?)).
:- '$expanded'(findall/3).
findall(Template, Goal, List) :-
    '$choice'(Newest),
    '$bag_open'(List, Newest),
    (   call(Goal),
        '$bag_add'(Template),
        fail
    ;   '$bag_close'(List, [])
    ).

%! =(?A, ?B): Unifies two terms.
A = B :- A = B.
%! \=(@A, @B): Succeeds if two terms do not unify.
A \= B :- A \= B.
%! ==(@A, @B): Succeeds if two terms are identical.
A == B :- A == B.
%! \==(@A, @B): Succeeds if two terms are not identical.
A \== B :- A \== B.
%! @<(@A, @B): A is before B in the standard order.
A @< B :- A @< B.
%! @>(@A, @B): A is after B in the standard order.
A @> B :- A @> B.
%! @=<(@A, @B): A is not after B in the standard order.
A @=< B :- A @=< B.
%! @>=(@A, @B): A is not before B in the standard order.
A @>= B :- A @>= B.
%! compare(?Order, @A, @B): The standard order of two terms: <, = or >.
compare(Order, A, B) :-
    ( var(Order) -> true ; '$check_order'(Order) ),
    compare(Found, A, B),
    Order = Found.

%! is(-Number, +Expression): Evaluates an expression.
Number is Expression :- Number is Expression.
%! <(+A, +B): A evaluates to less than B.
A < B :- A < B.
%! >(+A, +B): A evaluates to more than B.
A > B :- A > B.
%! =<(+A, +B): A evaluates to at most B.
A =< B :- A =< B.
%! >=(+A, +B): A evaluates to at least B.
A >= B :- A >= B.
%! =:=(+A, +B): A and B evaluate to equal numbers.
A =:= B :- A =:= B.
%! =\=(+A, +B): A and B evaluate to different numbers.
A =\= B :- A =\= B.

%! var(@Term): The term is unbound.
var(Term) :- var(Term).
%! nonvar(@Term): The term is bound.
nonvar(Term) :- nonvar(Term).
%! atom(@Term): The term is an atom.
atom(Term) :- atom(Term).
%! number(@Term): The term is an integer or a float.
number(Term) :- number(Term).
%! atomic(@Term): The term is an atom, a number or a string.
atomic(Term) :- atomic(Term).
%! compound(@Term): The term has arguments.
compound(Term) :- compound(Term).
%! callable(@Term): The term is an atom or a compound.
callable(Term) :- callable(Term).
%! integer(@Term): The term is an integer.
integer(Term) :- integer(Term).
%! float(@Term): The term is a float.
float(Term) :- float(Term).

%! arg(?N, +Compound, ?Argument): The compound's Nth argument; enumerates them when N is unbound.
arg(N, Compound, Argument) :- '$arg'(N, Compound, Found), !, Argument = Found.
arg(N, Compound, Argument) :-
    '$arguments'(N, Compound, Arity),
    '$count'(1, Arity, N),
    '$arg'(N, Compound, Argument).

'$arg'(N, Compound, Argument) :- '$arg'(N, Compound, Argument).
'$choice'(Barrier) :- '$choice'(Barrier).
'$cut'(Barrier) :- '$cut'(Barrier).
'$pop'(Barrier) :- '$pop'(Barrier).
'$call' :- fail.
'$body' :- fail.

% A body that is not compiled. The last argument is its barrier, which also holds its scope.
'$body'(_, _) :- '$body'.
% A rule's body, with a frame that says which rule it is. The test only keeps that in the frame.
'$body'(Body, Barrier, Name, Place) :- '$body'(Body, Barrier), Name \== Place.
'$and'(First, Second, Barrier) :- '$body'(First, Barrier), '$body'(Second, Barrier).
'$or'(Either, _, Barrier) :- '$body'(Either, Barrier).
'$or'(_, Or, Barrier) :- '$body'(Or, Barrier).
'$if'(Condition, Then, Else, Barrier) :-
    (   '$opaque'(Barrier, Local), '$body'(Condition, Local)
    ->  '$body'(Then, Barrier)
    ;   '$body'(Else, Barrier)
    ).
'$soft_if'(Condition, Then, Else, Barrier) :-
    (   '$opaque'(Barrier, Local), '$body'(Condition, Local)
    *-> '$body'(Then, Barrier)
    ;   '$body'(Else, Barrier)
    ).

% Unifications that wake goals, as tests.
'$try_unify'(A, B, true) :- A = B, !.
'$try_unify'(_, _, false).
'$can_unify'(A, B, false) :- \+ '$unify'(A, B), !.
'$can_unify'(_, _, true).
'$unify'(A, A).

'$each'([Item|Items], Pattern) :- '$each'(Items, Item, Pattern).
'$each'(_, Item, Item).
'$each'([Item|Items], _, Pattern) :- '$each'(Items, Item, Pattern).

'$count'(Low, High, Low) :- Low =< High.
'$count'(Low, High, N) :- Low < High, Next is Low + 1, '$count'(Next, High, N).

% These predicates are primitives.
:- meta_predicate(','(0, 0)).
:- meta_predicate(';'(0, 0)).
:- meta_predicate('|'(0, 0)).
:- meta_predicate('->'(0, 0)).
:- meta_predicate('*->'(0, 0)).
:- meta_predicate(call(8, ?, ?, ?, ?, ?, ?, ?, ?)).
:- meta_predicate(call(9, ?, ?, ?, ?, ?, ?, ?, ?, ?)).
