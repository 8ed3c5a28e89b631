% Runs a traced query's goals from their clause tables, and reports each state on the way. It leaves
% no choice point of its own. Library predicates run as they always do, and the machine sends the
% goals that they call back here.

'$trace_query'(Goal) :-
    ( '$trace_body'(Goal, Body) -> true ; Body = call(Goal) ),
    '$trace_block'(Body, inner),
    '$trace_exit'.

'$trace_subgoal'(Goal) :- '$trace_block'(Goal, inner), '$trace_resume'.

% Place is `last` when nothing is left to do in the clause after the goal, and otherwise `inner`.
'$trace_block'(Goal, Place) :- '$choice'(Barrier), '$trace'(Goal, Barrier, Place).

'$trace'(Goal, Barrier, Place) :-
    '$trace_kind'(Goal, Kind),
    '$trace_as'(Kind, Goal, Barrier, Place).

'$trace_as'(and(First, Second), _, Barrier, Place) :-
    '$trace'(First, Barrier, inner),
    '$trace'(Second, Barrier, Place).
'$trace_as'(qualified(Goal), _, Barrier, Place) :-
    '$trace'(Goal, Barrier, Place).
'$trace_as'(control(Control), Goal, Barrier, Place) :-
    '$trace_select'(Goal),
    '$trace_rule_selection'(Goal),
    '$trace_control'(Control, Barrier, Place).
'$trace_as'(uncallable, Goal, Barrier, _) :-
    '$trace_select'(Goal),
    '$trace_primitive_selection'(Goal),
    '$body'(Goal, Barrier).
'$trace_as'(hidden, Goal, Barrier, _) :-
    '$body'(Goal, Barrier).
'$trace_as'(primitive(Kind), Goal, Barrier, _) :-
    '$trace_primitive'(Goal, Kind),
    '$body'(Goal, Barrier),
    '$trace_exit'.
'$trace_as'(findall(Template, Generator, Checked, List, Tail, Kind), Goal, _, _) :-
    '$trace_primitive'(Goal, Kind),
    '$choice'(Newest),
    '$bag_open'(Checked, Newest),
    (   call(Generator),
        '$trace_subgoals'(Subgoals),
        '$bag_add'([Template|Subgoals]),
        fail
    ;   '$bag_close'(Pairs, [])
    ),
    '$trace_adopt'(Pairs, Found, Tail),
    List = Found,
    '$trace_exit'.
'$trace_as'(rule, Goal, _, Place) :-
    '$trace_select'(Goal),
    '$trace_rule_selection'(Goal),
    '$trace_push_rule'(Goal, Place, Frame),
    ( Frame == reused -> '$trace_rule'(Goal) ; '$trace_rule'(Goal), '$trace_exit' ).
'$trace_as'(det_rule, Goal, Barrier, _) :-
    functor(Goal, Name, Arity),
    '$det_choice'(Name/Arity, property),
    '$trace_as'(rule, Goal, Barrier, inner),
    '$det_check'(Name/Arity, property).

'$trace_primitive'(Goal, Kind) :-
    '$trace_select'(Goal),
    '$trace_primitive_selection'(Goal),
    '$trace_push_primitive'(Goal, Kind),
    '$trace_resume'.

'$trace_rule'(Goal) :-
    '$choice'(Barrier),
    '$trace_clause'(Goal, Head, Body),
    '$trace_rule_execution',
    Head = Goal,
    ( Body == true -> true ; '$trace'(Body, Barrier, last) ).

'$trace_control'(plain(Goal), Barrier, _) :- '$body'(Goal, Barrier).
'$trace_control'(call(Body), _, Place) :- '$trace_block'(Body, Place).
'$trace_control'(or(Either, Or), Barrier, Place) :-
    (   '$trace'(Either, Barrier, Place)
    ;   '$trace_else'(Or, Barrier, Place)
    ).
'$trace_control'(if(Condition, Then), Barrier, Place) :-
    ( '$trace_block'(Condition, inner) -> '$trace'(Then, Barrier, Place) ).
'$trace_control'(if(Condition, Then, Else), Barrier, Place) :-
    (   '$trace_block'(Condition, inner)
    ->  '$trace'(Then, Barrier, Place)
    ;   '$trace_else'(Else, Barrier, Place)
    ).
'$trace_control'(soft_if(Condition, Then), Barrier, Place) :-
    '$trace_block'(Condition, inner),
    '$trace'(Then, Barrier, Place).
'$trace_control'(soft_if(Condition, Then, Else), Barrier, Place) :-
    (   '$trace_block'(Condition, inner)
    *-> '$trace'(Then, Barrier, Place)
    ;   '$trace_else'(Else, Barrier, Place)
    ).

'$trace_else'(Goal, Barrier, Place) :- '$trace_backtrack', '$trace'(Goal, Barrier, Place).
