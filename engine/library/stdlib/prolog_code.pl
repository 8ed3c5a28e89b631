%! comma_list(?Conjunction, ?Goals): A conjunction, and its goals as a list.
comma_list(Conjunction, Goals) :- operand_list(',', Conjunction, Goals).

%! semicolon_list(?Disjunction, ?Goals): A disjunction, and its goals as a list.
semicolon_list(Disjunction, Goals) :- operand_list(;, Disjunction, Goals).

operand_list(Name, Term, List) :-
    (   var(Term), is_list(List)
    ->  List = [First|Rest],
        join_operands(Rest, First, Name, Term)
    ;   split_operands(Name, Term, Found, []),
        List = Found
    ).

join_operands([], Last, _, Last).
join_operands([Next|Rest], First, Name, Term) :-
    Term =.. [Name, First, Others],
    join_operands(Rest, Next, Name, Others).

split_operands(Name, Term) -->
    (   { compound(Term), Term =.. [Name, Left, Right] }
    ->  split_operands(Name, Left), split_operands(Name, Right)
    ;   [Term]
    ).

%! mkconj(+A, +B, -Conjunction): (A, B), less a part that is true.
mkconj(A, B, Goal) :- ( A == true -> Goal = B ; B == true -> Goal = A ; Goal = (A, B) ).

%! mkdisj(+A, +B, -Disjunction): (A ; B), less a part that is false.
mkdisj(A, B, Goal) :- ( is_false_goal(A) -> Goal = B ; is_false_goal(B) -> Goal = A ; Goal = (A ; B) ).

is_false_goal(Goal) :- ( Goal == false -> true ; Goal == fail ).

%! pi_head(?Indicator, ?Head): Name/Arity or Name//Arity, and a goal of that predicate.
pi_head(Indicator, Head) :-
    (   ( has_module(Indicator) ; var(Indicator), has_module(Head) )
    ->  Indicator-Head = (Module:PlainIndicator)-(Module:PlainHead),
        pi_head(PlainIndicator, PlainHead)
    ;   nonvar(Indicator), Indicator = Name//Visible
    ->  Arity is Visible + 2,
        functor(Head, Name, Arity)
    ;   Indicator = Name/Arity,
        functor(Head, Name, Arity)
    ).

has_module(Term) :- nonvar(Term), Term = _:Plain, ( nonvar(Plain), Plain = _:_ -> must_be(acyclic, Term) ; true ).

%! head_name_arity(?Head, ?Name, ?Arity): As functor/3.
head_name_arity(Head, Name, Arity) :- functor(Head, Name, Arity).

%! most_general_goal(+Goal, -General): A goal of the same predicate, with new variables as its arguments.
most_general_goal(Goal, General) :-
    (   has_module(Goal)
    ->  Goal-General = (Module:Plain)-(Module:PlainGeneral),
        most_general_goal(Plain, PlainGeneral)
    ;   functor(Goal, Name, Arity),
        functor(General, Name, Arity)
    ).

%! extend_goal(+Closure, +Arguments, -Goal): The closure with more arguments.
extend_goal(Closure, Arguments, Goal) :-
    (   has_module(Closure)
    ->  Closure-Goal = (Module:Plain)-(Module:Extended),
        extend_goal(Plain, Arguments, Extended)
    ;   ( var(Closure) -> Parts = [call, Closure] ; Closure =.. Parts ),
        append(Parts, Arguments, All),
        Goal =.. All
    ).
