% Control beyond the standard.

%! otherwise: Succeeds.
otherwise.
%! string(@Term): The term is a string.
string(Term) :- string(Term).

%! not(:Goal): Succeeds if the goal has no solution.
:- meta_predicate(not(^)).
:- '$expanded'(not/1).
not(Goal) :- \+ call(Goal).
%! ignore(:Goal): The goal's first solution, if it has one.
:- meta_predicate(ignore(0)).
:- '$expanded'(ignore/1).
ignore(Goal) :- ( call(Goal) -> true ; true ).
%! forall(:Condition, :Action): The action succeeds for every solution of the condition.
:- meta_predicate(forall(0, 0)).
:- '$expanded'(forall/2).
forall(Condition, Action) :- \+ ( call(Condition), \+ call(Action) ).
%! findall(?Template, :Goal, -List, ?Tail): As findall/3, with the list ending in the tail.
:- meta_predicate(findall(?, 0, ?, ?)).
:- '$expanded'(findall/4).
findall(Template, Goal, List, Tail) :-
    '$choice'(Newest),
    '$bag_open'([], Newest),
    (   call(Goal),
        '$bag_add'(Template),
        fail
    ;   '$bag_close'(List, Tail)
    ).
%! apply(:Closure, +Arguments): Runs a closure with a list of more arguments.
apply(Closure, Arguments) :- Goal =.. [call, Closure|Arguments], call(Goal).
%! catch_with_backtrace(:Goal, ?Catcher, :Recovery): As catch/3.
:- meta_predicate(catch_with_backtrace(^, ?, ^)).
catch_with_backtrace(Goal, Catcher, Recovery) :- catch(Goal, Catcher, Recovery).

%! $(:Goal): Runs the goal, and raises an error if it fails or leaves a choice point.
$(Goal) :-
    (   '$choice'(Before), call(Goal), '$choice'(After)
    ->  ( After == Before -> true ; throw(error(determinism_error(Goal, det, nondet, goal), _)) )
    ;   throw(error(determinism_error(Goal, det, fail, goal), _))
    ).

% The machine passes each call of a predicate that is declared det here.
'$det'(Goal) :-
    '$get_indicator'(Goal, Indicator),
    '$det'(Indicator, Goal).

% The machine knows this predicate's frame and choice point, and changes Indicator at a last call.
'$det'(Indicator, Goal) :-
    '$choice'(Before),
    '$det_clauses'(Goal),
    '$choice'(After),
    !,
    ( After == Before -> true ; '$det_error'(Indicator, nondet, property) ).
'$det'(Indicator, _) :-
    '$det_error'(Indicator, fail, property).

%! '$det_guard'(@IsActive, +Indicator): Follows each cut in the translation of a body that has $/0.
'$det_guard'(IsActive, Indicator) :- ( var(IsActive) -> true ; '$det_choice'(Indicator, guard) ).
%! '$det_exit'(@IsActive, +Indicator): Ends the translation of a body that has $/0.
'$det_exit'(IsActive, Indicator) :- ( var(IsActive) -> true ; '$det_check'(Indicator, guard) ).

% What runs between these two must succeed, and leave no choice point.
'$det_choice'(_, _).
'$det_choice'(Indicator, Origin) :- '$det_error'(Indicator, fail, Origin).

'$det_check'(Indicator, Origin) :-
    '$det_barrier'(Barrier),
    ( Barrier == none -> '$det_error'(Indicator, nondet, Origin) ; '$cut'(Barrier) ).

'$det_error'(Indicator, Found, Origin) :-
    throw(error(determinism_error(Indicator, det, Found, Origin), context(Indicator, _))).

%! abort: Throws '$aborted'.
abort :- throw('$aborted').
%! at_halt(:Goal): Runs the goal when the program calls halt/0 or halt/1.
at_halt(Goal) :- must_be(callable, Goal), asserta('$at_halt'(Goal)).

'$halt_after_hooks'(Status) :-
    forall(retract('$at_halt'(Goal)), ignore(catch(Goal, Ball, print_message(warning, Ball)))),
    halt(Status).

%! between(+Low, +High, ?N): The integers from Low to High, which may be inf.
between(Low, High, N) :-
    (   integer(Low), integer(High), var(N)
    ->  Span is High - Low, '$range'(Span, Low, High, N)
    ;   '$check_range'(Low, High, N),
        (   integer(N)
        ->  N >= Low, ( atom(High) -> true ; N =< High )
        ;   '$count_from'(Low, N)
        )
    ).

% A long range goes by halves, so that a parallel search can share it evenly.
'$range'(Span, Low, High, N) :- Span < 128, '$count'(Low, High, N).
'$range'(Span, Low, _, N) :- Span >= 128, Half is Span >> 1, Middle is Low + Half, '$range'(Half, Low, Middle, N).
'$range'(Span, Low, High, N) :-
    Span >= 128,
    Next is Low + (Span >> 1) + 1,
    Rest is High - Next,
    '$range'(Rest, Next, High, N).

'$count_from'(N, N).
'$count_from'(Low, N) :- Next is Low + 1, '$count_from'(Next, N).

%! setup_call_cleanup(:Setup, :Goal, :Cleanup): Runs the cleanup once the goal can give no more: it has ended, failed, raised or been cut.
:- meta_predicate(setup_call_cleanup(^, ^, ^)).
setup_call_cleanup(Setup, Goal, Cleanup) :- setup_call_catcher_cleanup(Setup, Goal, _, Cleanup).
%! call_cleanup(:Goal, :Cleanup): As setup_call_cleanup/3, with no setup.
:- meta_predicate(call_cleanup(^, ^)).
call_cleanup(Goal, Cleanup) :- setup_call_catcher_cleanup(true, Goal, _, Cleanup).

%! setup_call_catcher_cleanup(:Setup, :Goal, ?Catcher, :Cleanup): The same, if Catcher unifies with how the goal ended: exit, fail, exception(Ball), ! or external_exception(Ball).
setup_call_catcher_cleanup(Setup, Goal, Catcher, Cleanup) :-
    once(Setup),
    '$check_callable'(Cleanup),
    '$choice'(Below),
    '$cleanup'(handler(false, Reason, Catcher, Cleanup)),
    '$choice'(Armed),
    call(Goal),
    '$choice'(Newest),
    ( Newest == Armed -> Reason = exit, '$cut'(Below) ; true ).
%! call_cleanup(:Goal, ?Catcher, :Cleanup): The same, with no setup.
call_cleanup(Goal, Catcher, Cleanup) :- setup_call_catcher_cleanup(true, Goal, Catcher, Cleanup).

% The machine knows this predicate's choice point: a cut or an exception does not pass it by. It sets
% the handler's first argument to true if it drops the goal while that is not running.
'$cleanup'(_) :- '$arm_cleanup'.
'$cleanup'(Handler) :- '$clean_up_and_unwind'(Handler).

% Apart from '$cleanup'/1, where the condition's choice point would be taken for a handler's.
'$clean_up_and_unwind'(Handler) :-
    Handler = handler(HasExited, Reason, _, _),
    (   '$caught'(Ball)
    ->  ( HasExited == true -> Reason = external_exception(Ball) ; Reason = exception(Ball) ),
        catch('$test_cleanup'(Handler), Second, true),
        (   HasExited == false, nonvar(Second), '$is_more_urgent'(Second, Ball)
        ->  '$throw'(Second)
        ;   '$throw'(Ball)
        )
    ;   ( HasExited == true -> true ; Reason = fail ),
        '$run_cleanup'(Handler),
        fail
    ).

'$run_cleanup'(handler(_, Reason, Catcher, Cleanup)) :-
    ( var(Reason) -> Reason = ! ; true ),
    ( Catcher = Reason, call(Cleanup) -> true ; true ).

'$test_cleanup'(Handler) :- \+ \+ '$run_cleanup'(Handler).

'$is_more_urgent'(Ball, Other) :-
    '$urgency'(Ball, Urgency),
    '$urgency'(Other, OtherUrgency),
    Urgency > OtherUrgency.

'$urgency'(Ball, Urgency) :-
    (   Ball == '$aborted' -> Urgency = 3
    ;   Ball == time_limit_exceeded -> Urgency = 2
    ;   Ball = error(_, _) -> Urgency = 1
    ;   Urgency = 0
    ).

%! call_with_time_limit(+Seconds, :Goal): As once/1, but throws time_limit_exceeded after so long. Time spent suspended does not count.
:- meta_predicate(call_with_time_limit(?, ^)).
call_with_time_limit(Seconds, Goal) :-
    Microseconds is max(-1, min(ceiling(Seconds * 1000000), 1 << 56)),
    ( Microseconds > 0 -> true ; throw(time_limit_exceeded) ),
    '$set_alarm'(time, Microseconds, time_limit_exceeded, Alarms),
    call(Goal),
    !,
    '$restore_alarms'(Alarms).

%! call_with_inference_limit(:Goal, +Limit, -Result): Result is inference_limit_exceeded, or else true or ! as the goal leaves alternatives or not.
:- meta_predicate(call_with_inference_limit(^, ?, ?)).
call_with_inference_limit(Goal, Limit, Result) :-
    must_be(integer, Limit),
    ( Limit < 0 -> domain_error(not_less_than_zero, Limit) ; true ),
    '$inferences'(Start),
    Ball = inference_limit_exceeded,
    catch('$limit_inferences'(Goal, Limit, Ball, Outcome), Ball, '$inferences'(End)),
    (   var(End) -> Result = Outcome
    ;   End - Start > Limit -> Result = Ball
    ;   throw(Ball)  % of an enclosing limit
    ).

'$limit_inferences'(Goal, Limit, Ball, Outcome) :-
    '$set_alarm'(inferences, Limit, Ball, Alarms),
    '$choice'(Before),
    call(Goal),
    '$choice'(After),
    '$restore_alarms'(Alarms),
    ( After == Before -> Outcome = ! ; Outcome = true ).

%! call_with_depth_limit(:Goal, +Limit, -Result): Fails calls deeper than the limit. Result is the depth reached, or depth_limit_exceeded.
:- meta_predicate(call_with_depth_limit(^, ?, ?)).
call_with_depth_limit(Goal, Limit, Result) :-
    Deepest = deepest(0),
    (   '$prove_within'(Goal, 1, Limit, Deepest),
        arg(1, Deepest, Depth),
        Result is max(Depth, 1)
    ;   arg(1, Deepest, Depth),
        Depth > Limit,
        Result = depth_limit_exceeded
    ).

'$prove_within'(Goal, Depth, Limit, Deepest) :-
    '$choice'(Barrier),
    '$prove'(Goal, Barrier, Depth, Limit, Deepest).

'$prove'(Goal, _, _, _, _) :- var(Goal), !, call(Goal).
'$prove'(true, _, _, _, _) :- !.
'$prove'(!, Barrier, _, _, _) :- !, '$cut'(Barrier).
'$prove'((A, B), K, D, L, S) :- !, '$prove'(A, K, D, L, S), '$prove'(B, K, D, L, S).
'$prove'((If -> A ; B), K, D, L, S) :-
    !,
    ( '$prove_within'(If, D, L, S) -> '$prove'(A, K, D, L, S) ; '$prove'(B, K, D, L, S) ).
'$prove'((If *-> A ; B), K, D, L, S) :-
    !,
    ( '$prove_within'(If, D, L, S) *-> '$prove'(A, K, D, L, S) ; '$prove'(B, K, D, L, S) ).
'$prove'((A ; B), K, D, L, S) :- !, ( '$prove'(A, K, D, L, S) ; '$prove'(B, K, D, L, S) ).
'$prove'((If -> A), K, D, L, S) :- !, '$prove'((If -> A ; fail), K, D, L, S).
'$prove'(Module:Goal, K, D, L, S) :- Module == user, !, '$prove'(Goal, K, D, L, S).
'$prove'(\+ Goal, _, D, L, S) :- !, \+ '$prove_within'(Goal, D, L, S).
'$prove'(Goal, _, Depth, Limit, Deepest) :-
    ( arg(1, Deepest, Known), Depth > Known -> nb_setarg(1, Deepest, Depth) ; true ),
    Depth =< Limit,
    Deeper is Depth + 1,
    (   '$has_own_clauses'(Goal)
    ->  '$choice'(Barrier),
        clause(Goal, Body),
        '$prove'(Body, Barrier, Deeper, Limit, Deepest)
    ;   '$prove_built_in'(Goal, Deeper, Limit, Deepest)
    ).

% The limit also holds for the goals that a control predicate runs.
'$prove_built_in'(once(Goal), D, L, S) :- !, once('$prove_within'(Goal, D, L, S)).
'$prove_built_in'(ignore(Goal), D, L, S) :- !, ignore('$prove_within'(Goal, D, L, S)).
'$prove_built_in'(not(Goal), D, L, S) :- !, \+ '$prove_within'(Goal, D, L, S).
'$prove_built_in'(findall(Template, Goal, List), D, L, S) :-
    !,
    findall(Template, '$prove_within'(Goal, D, L, S), List).
'$prove_built_in'(forall(Condition, Action), D, L, S) :-
    !,
    forall('$prove_within'(Condition, D, L, S), '$prove_within'(Action, D, L, S)).
'$prove_built_in'(catch(Goal, Catcher, Recovery), D, L, S) :-
    !,
    catch('$prove_within'(Goal, D, L, S), Catcher, '$prove_within'(Recovery, D, L, S)).
'$prove_built_in'(Goal, D, L, S) :-
    Goal =.. [call, Qualified|Extra],
    strip_module(Qualified, user, Closure),
    callable(Closure),
    Closure \= _:_,
    !,
    Closure =.. Parts,
    append(Parts, Extra, All),
    Extended =.. All,
    '$prove_within'(Extended, D, L, S).
'$prove_built_in'(Goal, _, _, _) :- call(Goal).
