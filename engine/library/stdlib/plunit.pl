% Between begin_tests/1 and end_tests/1, the loader turns each clause of test/1 and test/2 into a
% fact '$test'(Unit, Name, Options, Body).

%! begin_tests(+Unit): The clauses of test(Name) and test(Name, Options) that follow are a unit's tests.
begin_tests(Unit) :- begin_tests(Unit, []).

%! begin_tests(+Unit, +Options): With the setup, cleanup, condition or blocked options of a test.
begin_tests(Unit, Options) :-
    must_be(atom, Unit),
    must_be_list(Options),
    maplist(system:check_test_option(unit), Options),
    dynamic('$test'/4),
    discontiguous('$test'/4),
    assertz('$test_unit'(Unit, Options)),
    asserta('$expansion'(tests(Unit))).

%! end_tests(+Unit): Ends the unit.
end_tests(Unit) :-
    ( retract('$expansion'(tests(Unit))) -> true ; existence_error(unit_test, Unit) ).

test_fact(Clause, '$test'(Unit, Name, Options, Body)) :-
    clause('$expansion'(tests(Unit)), true),
    ( Clause = (Head :- Body) -> nonvar(Head) ; Head = Clause, Body = true ),
    (   Head = test(Name) -> Options = []
    ;   Head = test(Name, Given),
        ( is_list(Given) -> Options = Given ; Options = [Given] ),
        maplist(system:check_test_option(test), Options)
    ).

% Raises a domain error for an option that is unknown or not implemented.
check_test_option(Level, Given) :-
    must_be(callable, Given),
    test_option(Given, Option),
    ( \+ \+ is_test_option(Level, Option) -> true ; domain_error(test_option, Given) ).

is_test_option(Level, Option) :-
    Level \== global,
    memberchk(Option, [blocked(_), condition(_), setup(_), cleanup(_), sto(_), occurs_check(_)]).
is_test_option(test, Option) :-
    memberchk(Option, [true, true(_), fail, throws(_), all(_), set(_), forall(_), fixme(_), nondet]).
is_test_option(global, Option) :-
    memberchk(Option, [ load(always), load(normal), run(manual), run(make), run(make(all)), silent(_),
                        sto(false), cleanup(false), concurrent(_) ]).

%! set_test_options(+Options): Accepts the options that describe what run_tests/0 does anyway, and refuses the others.
set_test_options(Options) :-
    must_be_list(Options),
    maplist(system:check_test_option(global), Options).

%! run_tests: Runs every unit, and fails if a test does. The report goes to the warnings.
run_tests :-
    findall(Unit, clause('$test_unit'(Unit, _), true), Units),
    run_tests(Units).

%! run_tests(+Which): The same for a Unit, a Unit:Test or a list of these.
run_tests(Which) :-
    must_be(nonvar, Which),
    ( is_list(Which) -> Chosen = Which ; Chosen = [Which] ),
    findall(Verdict, ( member(One, Chosen), unit_verdict(One, Verdict) ), Verdicts),
    aggregate_all(count, member(passed, Verdicts), Passed),
    aggregate_all(count, member(failed, Verdicts), Failed),
    format(user_error, "% Tests: ~d passed, ~d failed~n", [Passed, Failed]),
    Failed =:= 0.

unit_verdict(Which, Verdict) :-
    ( Which = Unit:Name -> true ; Unit = Which ),
    ( clause('$test_unit'(Unit, Options), true) -> true ; existence_error(unit_test, Unit) ),
    test_applies(Options),
    with_test_setup(Options, findall(Found, system:test_verdict(Unit, Name, Found), Verdicts)),
    member(Verdict, Verdicts).

test_applies(Options) :-
    \+ memberchk(blocked(_), Options),
    \+ memberchk(fixme(_), Options),
    option(condition(Condition), Options, true),
    \+ \+ call(Condition).

with_test_setup(Options, Goal) :-
    option(setup(Setup), Options, true),
    option(cleanup(Cleanup), Options, true),
    current_prolog_flag(occurs_check, Outer),
    option(occurs_check(Mode), Options, Outer),
    setup_call_cleanup(Setup, system:with_occurs_check(Mode, Outer, Goal), Cleanup).

with_occurs_check(Mode, Outer, Goal) :-
    (   Mode == Outer
    ->  once(Goal)
    ;   setup_call_cleanup(set_prolog_flag(occurs_check, Mode), once(Goal), set_prolog_flag(occurs_check, Outer))
    ).

test_verdict(Unit, Name, Verdict) :-
    clause('$test'(Unit, Name, Given, Body), true),
    maplist(system:test_option, Given, Options),
    option(forall(Generator), Options, true),
    call(Generator),
    test_applies(Options),
    (   catch(with_test_setup(Options, system:test_holds(Options, Body)), Ball, true)
    ->  ( var(Ball) -> Complaint = none ; Complaint = raised(Ball) )
    ;   Complaint = failed
    ),
    (   Complaint == none
    ->  Verdict = passed
    ;   format(user_error, "ERROR: test ~q: ~q~n", [Unit:Name, Complaint]),
        Verdict = failed
    ).

test_option(Given, Option) :-
    (   Given == false -> Option = fail
    ;   Given = error(Formal) -> Option = throws(error(Formal, _))
    ;   Given = error(_, _) -> Option = throws(Given)
    ;   Given = exception(Ball) -> Option = throws(Ball)
    ;   functor(Given, Name, 2), memberchk(Name, [=, ==, =:=, =@=]) -> Option = true(Given)
    ;   Option = Given
    ).

test_holds(Options, Body) :-
    (   memberchk(fail, Options)
    ->  \+ call(Body)
    ;   memberchk(throws(Expected), Options)
    ->  catch(( once(Body), fail ), Ball, true),
        ( subsumes_term(Expected, Ball) -> true ; throw(Ball) )
    ;   memberchk(all(Check), Options)
    ->  test_answers(Check, =, Body)
    ;   memberchk(set(Check), Options)
    ->  test_answers(Check, sort, Body)
    ;   once(Body),
        forall(member(true(Check), Options), Check)
    ).

test_answers(Check, Arrange, Body) :-
    Check =.. [Comparison, Template, Listed],
    findall(Template, Body, Found),
    maplist(system:Arrange, [Found, Listed], [Answers, Expected]),
    maplist(Comparison, Answers, Expected).
