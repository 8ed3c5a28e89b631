% Every query's goal runs inside this.
'$solve'(Goal, Variables, Residuals) :-
    call(Goal),
    (   '$has_residuals'(Variables),
        copy_term(Variables, Values, Goals)
    ->  Residuals = Values-Goals
    ;   true
    ).

%! statistics(+Key, -Value): Such as cputime, runtime, walltime, inferences or memory, for the session.
statistics(Key, Value) :-
    '$usage'(Seconds, Inferences, Used, Free),
    (   var(Key)
    ->  throw(error(instantiation_error, context(statistics/2, _)))
    ;   '$statistic'(Key, Seconds, Inferences, Used, Free, Found)
    ->  Value = Found
    ;   throw(error(domain_error(statistics_key, Key), context(statistics/2, _)))
    ).

'$statistic'(cputime, Seconds, _, _, _, Seconds).
'$statistic'(process_cputime, Seconds, _, _, _, Seconds).
'$statistic'(inferences, _, Inferences, _, _, Inferences).
'$statistic'(runtime, Seconds, _, _, _, Lap) :-
    Total is truncate(Seconds * 1000),
    '$lap'('$runtime', Total, Lap).
'$statistic'(system_time, _, _, _, _, [0, 0]).
'$statistic'(walltime, _, _, _, _, Lap) :-
    statistics(epoch, Epoch),
    get_time(Now),
    Total is truncate((Now - Epoch) * 1000),
    '$lap'('$walltime', Total, Lap).
'$statistic'(real_time, _, _, _, _, Lap) :-
    get_time(Now),
    Total is truncate(Now),
    '$lap'('$real_time', Total, Lap).
'$statistic'(epoch, Seconds, _, _, _, Epoch) :-
    get_flag('$epoch', Known),
    (   Known == 0
    ->  get_time(Now),
        Epoch is Now - Seconds,
        flag('$epoch', _, Epoch)
    ;   Epoch = Known
    ).
'$statistic'(process_epoch, _, _, _, _, Epoch) :-
    statistics(epoch, Epoch).
'$statistic'(Key, _, _, Used, Free, [Used, Free]) :-
    memberchk(Key, [memory, core, program, stacks, global_stack, local_stack]).
'$statistic'(Key, _, _, Used, _, Used) :-
    memberchk(Key, [stack, global, globalused, local, localused, trail, trailused, heapused]).
'$statistic'(stack_limit, _, _, Used, Free, Limit) :-
    Limit is Used + Free.

'$lap'(Counter, Total, [Total, Lap]) :-
    flag(Counter, Last, Total),
    Lap is max(Total - Last, 0).

%! statistics: Adds the session's time and memory to the warnings.
statistics :-
    '$usage'(Seconds, Inferences, Used, _),
    format(string(Line), '% ~D inferences in ~3f seconds; ~D bytes in use', [Inferences, Seconds, Used]),
    '$add_warning'(Line).

%! time(:Goal): Runs the goal, and adds its inferences and its time to the warnings.
:- meta_predicate(time(^)).
time(Goal) :-
    '$usage'(Start, Before, _, _),
    (   catch(Goal, Ball, ('$report_time'(Start, Before), throw(Ball)))
    *-> '$report_time'(Start, Before)
    ;   '$report_time'(Start, Before),
        fail
    ).

'$report_time'(Start, Before) :-
    '$usage'(End, After, _, _),
    Seconds is End - Start,
    Inferences is After - Before,
    format(string(Line), '% ~D inferences in ~3f seconds', [Inferences, Seconds]),
    '$add_warning'(Line).

%! call_time(:Goal, -Time): Time is [cpu(Seconds), inferences(Count), wall(Seconds)], for each solution since the one before.
call_time(Goal, Time) :-
    call_time(Goal, Time, true).

%! call_time(:Goal, -Time, -Result): The same with Result true, and with false when the goal fails.
call_time(Goal, Time, Result) :-
    '$clocks'(Start),
    Lap = lap(Start),
    '$choice'(Below),
    (   '$choice'(Before),
        call(Goal),
        '$choice'(After),
        '$lap_time'(Lap, Used),
        ( After == Before -> '$cut'(Below) ; '$new_lap_on_redo'(Lap) ),
        Ending = true
    ;   '$lap_time'(Lap, Used),
        Ending = false
    ),
    Time-Result = Used-Ending.

'$clocks'(clocks(Seconds, Inferences, Stamp)) :-
    '$usage'(Seconds, Inferences, _, _),
    get_time(Stamp).

'$lap_time'(lap(clocks(Seconds0, Inferences0, Stamp0)), [cpu(Cpu), inferences(Count), wall(Wall)]) :-
    '$clocks'(clocks(Seconds, Inferences, Stamp)),
    Cpu is Seconds - Seconds0,
    Count is Inferences - Inferences0,
    Wall is Stamp - Stamp0.

'$new_lap_on_redo'(_).
'$new_lap_on_redo'(Lap) :-
    '$clocks'(Start),
    nb_setarg(1, Lap, Start),
    fail.

%! garbage_collect: Accepted; the collector runs when it pays.
garbage_collect.
%! garbage_collect_atoms: Accepted.
garbage_collect_atoms.
%! garbage_collect_clauses: Accepted.
garbage_collect_clauses.
%! trim_stacks: Accepted.
trim_stacks.
