import math
import signal
import sqlite3
import threading

import pytest
import resolvent
from resolvent import Atom, Client, Compound, Diagnostic, PartialList, String, Var

INFINITE_GOAL = "between(1, inf, X)"


def collect_values(query, name="X"):
    return [solution[name] for solution in query]


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("'A b\\n\\x1F600\\'", "A b\n\U0001f600"),
        ('"text"', String("text")),
        ("true", True),
        ("false", False),
        ("null", None),
        ('"false"', String("false")),
        ("[false, [null] | true]", PartialList([False, [None]], True)),
        ("false(false, [true])", Compound("false", False, [True])),
        ("2", 2),
        ("2.0", 2.0),
        ("-0.0", -0.0),
        ("1.0e300", 1e300),
        ("-9007199254740993", -(2**53) - 1),
        ("[]", []),
        ("[1, [a]]", [1, ["a"]]),
        ("[1 | a]", PartialList([1], "a")),
        ("var(int(1), 2.5)", Compound("var", Compound("int", 1), 2.5)),
    ],
)
def test_a_term_round_trips(connection, text, term):
    assert repr(connection.query(f"X = {text}").first()["X"]) == repr(term)
    assert connection.query(f"X == {text}", {"X": term}).holds()


def test_big_integers_and_non_finite_floats_round_trip(connection):
    for base in (10, -10, 7, -7, -2):
        query = connection.query("X =:= B ** 20001, Y is X + 1", {"B": base, "X": base**20001})
        assert query.first()["Y"] - base**20001 == 1
    actual = connection.query("I is -inf, N is nan").first()
    assert actual["I"] == -math.inf
    assert math.isnan(actual["N"])
    assert connection.query("X =:= inf, Y =\\= Y", {"X": math.inf, "Y": math.nan}).holds()


def test_variables_keep_their_identity(connection):
    variables = [Var("A"), Var("A"), Var("B"), Var(), Var()]
    assert connection.query("X = [1, Y, 2, 3, 4]", {"X": variables}).first()["Y"] == 1
    first, second, third = connection.query("X = f(A, _, A)").first()["X"].args
    assert first == third != second


def test_tuples_and_dicts_are_accepted_as_input(connection):
    bindings = {"A": (True, None), "B": {"age": 7}}
    assert connection.query("A == [true, null], B == json([age=7])", bindings).holds()
    with pytest.raises(TypeError, match="set"):
        connection.query("X = 1", {"X": {1}})


@pytest.mark.parametrize(
    "member", [String("a"), Atom("a"), Compound("f", 1), Var(), math.nan, {1}, b"a", {1: "a"}]
)
def test_a_dict_rejects_a_member_that_json_would_change(client, member):
    with pytest.raises(TypeError, match="a dict is sent as JSON"):
        client.query("X = _", {"X": {"a": [member]}})


def test_arithmetic_evaluates_an_atom_but_not_a_str(connection):
    assert connection.query("X > 3", {"X": Atom("pi")}).holds()
    with pytest.raises(resolvent.PrologError, match="pi"):
        connection.query("X > 3", {"X": "pi"}).holds()


def test_a_dict_keeps_its_numbers_exact(connection):
    document = {"a": 2.0, "b": [2**60 + 1, -0.0], "c": {"d": False}}
    goal = "X == json([a=2.0, b=[1152921504606846977, -0.0], c=json([d= @(false)])])"
    query = connection.query(goal, {"X": document})
    document["a"] = String("modified after the query was created")
    assert query.holds()


def test_false_is_a_bool_in_errors_frames_and_later_pages(connection):
    assert connection.query("member(X, [a, false])", page_size=1).all()[1]["X"] is False
    with pytest.raises(resolvent.PrologError) as raised:
        connection.query("throw(false)").holds()
    assert raised.value.term is False
    query = connection.query("X = false ; true", flags={"track_variables": "on"}, trace=1)
    with query.open() as cursor:
        cursor.next()
        assert cursor.inspect().frames[0].variables["X"] is False


def test_text_terms_and_output_remain_strings(connection):
    query = connection.query("member(X, [null, false]), write(X)", terms="text", page_size=1)
    assert collect_values(query) == ["null", "false"]
    query = connection.query("X = false, write(X)")
    assert (collect_values(query), query.output) == ([False], "false")


def test_a_host_function_receives_false_as_a_bool(session):
    session.provide_function("describe", 2, repr)
    assert collect_values(session.query("describe([false, null], X)")) == ["[False, None]"]


def test_a_binding_cannot_inject_prolog_code(connection):
    injection = "a'), halt(3), ('b"
    assert collect_values(
        connection.query("p(X), X == Y", {"Y": injection}, facts={"p": [[injection]]})
    ) == [injection]


def test_a_term_too_deep_for_python_is_a_clear_error(connection):
    goal = "numlist(1, 200000, _L), foldl([_, A, s(A)]>>true, _L, z, X)"
    with pytest.raises(resolvent.ResolventError, match='terms="text"'):
        connection.query(goal).first()
    assert connection.query(goal, terms="text").first()["X"].startswith("s(s(")


def test_solutions_are_ordered_across_pages(connection):
    query = connection.query("between(1, 3000, X)")
    assert collect_values(query) == collect_values(query.all()) == list(range(1, 3001))
    assert collect_values(connection.query("member(X, [1, 2, 3]) ; fail", page_size=1)) == [1, 2, 3]


def test_the_first_page_does_not_compute_the_second_solution(connection):
    query = connection.query("member(X, [1, 2]), write(X)")
    assert (next(iter(query)), query.output) == ({"X": 1}, "1")


def test_success_is_truthy_and_a_query_has_no_truth_value(connection):
    assert connection.query("true").first()
    assert connection.query("fail").first() is None
    assert not connection.query("fail").holds()
    with pytest.raises(TypeError, match="holds"):
        bool(connection.query("fail"))


def test_leaving_a_loop_releases_the_query(start_server, select_transport):
    server = start_server("--max-cursors", "1", "--max-session-queries", "1")
    with Client(server.url, retry_seconds=0) as client:
        connection = select_transport(client)
        for _ in range(3):
            for _solution in connection.query(INFINITE_GOAL):
                with pytest.raises(resolvent.OverloadedError):
                    connection.query(INFINITE_GOAL).all()
                break
            assert connection.query(INFINITE_GOAL).holds()


def test_loops_nest(connection):
    digits = connection.query("between(1, 12, X)")
    assert len([(a, b) for a in digits for b in digits]) == 144


def test_proofs_output_warnings_and_constraints(connection):
    query = connection.query("p(X), write(X)", theory="p(1).\nq.\np(2).", explain=True)
    proof = query.all()[1].proof.children[0]
    assert (proof.goal, proof.predicate, proof.line) == (Compound("p", 2), "p/1", 3)
    assert query.output == "12"
    assert "p/1" in query.warnings[0]
    actual = connection.query("dif(X, a)").first()
    assert actual.constraints == [Compound("dif", actual["X"], "a")]


def test_a_halt_is_raised_after_the_preceding_solutions(connection):
    actual = []
    with pytest.raises(resolvent.PrologError) as raised:
        for solution in connection.query(
            "p(X)", theory="p(1). p(2).\np(3) :- throw(ball(7)), p(1)."
        ):
            actual.append(solution["X"])
    assert actual == [1, 2]
    assert raised.value.term == Compound("ball", 7)
    assert (raised.value.stack[0].predicate, raised.value.stack[0].line) == ("p/1", 2)


@pytest.mark.parametrize(
    ("error", "goal", "options"),
    [
        (resolvent.TimeLimitError, "sleep(100)", {"timeout_ms": 20}),
        (resolvent.MemoryLimitError, "r", {"theory": "r :- r, r.", "memory_mb": 4}),
        (resolvent.HaltedError, "halt(3)", {}),
        (resolvent.LoadError, "true", {"theory": "atom(_)."}),
        (resolvent.BadRequestError, "true", {"memory_mb": 0}),
        (resolvent.NotFoundError, "true", {"use": "absent"}),
    ],
)
def test_errors_have_types(connection, error, goal, options):
    with pytest.raises(error):
        connection.query(goal, **options).all()
    assert connection.query("true").holds()


def test_a_syntax_error_has_its_location(connection):
    with pytest.raises(resolvent.PrologSyntaxError) as raised:
        connection.query("true", theory="p.\nq(].").all()
    assert raised.value.details == [Diagnostic("theory", 2, 3, raised.value.details[0].message)]


def test_the_token_and_the_size_limit(start_server, select_transport):
    server = start_server("--token", "a/b=", "--max-request-bytes", "1000")
    with Client(server.url, token="wrong") as client, pytest.raises(resolvent.UnauthorizedError):
        select_transport(client).query("true").holds()
    with Client(server.url + "/", token="a/b=\n") as client:
        connection = select_transport(client)
        with pytest.raises(resolvent.TooLargeError):
            connection.query("true", theory="p. " * 1000).holds()
        assert connection.query("true").holds()


def test_a_session_keeps_its_state_until_reset(session):
    assert session.consult(":- dynamic(n/1). :- write(hello).").output == "hello"
    assert session.query("assertz(n(X))", {"X": 1}).holds()
    assert collect_values(session.query("n(X)")) == [1]
    with pytest.raises(resolvent.TimeLimitError):
        session.consult(":- sleep(100).", timeout_ms=20)
    session.reset()
    with pytest.raises(resolvent.PrologError):
        session.query("n(_)").holds()
    session.close()
    with pytest.raises(RuntimeError, match="closed"):
        session.reset()


def test_host_functions_run_on_the_callers_thread(session):
    database = sqlite3.connect(":memory:")  # Raises if it is used from another thread.
    session.provide("pair", 2, lambda *_: database.execute("VALUES ('a', 1), ('b', 2), ('a', 3)"))
    session.provide("even", 1, lambda number: number % 2 == 0)
    session.provide_function("price", 2, {1: 0, 2: 2.5}.get)
    assert collect_values(session.query("pair(a, X)")) == [1, 3]
    assert collect_values(session.query("pair(_, X), even(X)")) == [2]
    assert collect_values(session.query("pair(_, N), price(N, X)")) == [0, 2.5]
    database.close()


def test_host_exceptions_propagate_to_prolog_and_back(session):
    def throw_denied():
        raise resolvent.PrologError(term=Compound("denied", 1))

    session.provide_function("inverse", 2, lambda number: 1 / number)
    session.provide("deny", 0, throw_denied)
    session.provide("reenter", 0, lambda: session.query("true").holds())
    caught = session.query("catch(inverse(0, _), error(host_error(X, _), inverse/2), true)")
    assert collect_values(caught) == ["ZeroDivisionError"]
    assert collect_values(session.query("catch(deny, denied(X), true)")) == [1]
    with pytest.raises(resolvent.PrologError) as raised:
        session.query("reenter").holds()
    assert "cannot use the session" in str(raised.value.__cause__)


def test_an_interrupt_cancels_the_query(session):
    def interrupt():
        threading.Timer(0.05, signal.pthread_kill, [threading.get_ident(), signal.SIGUSR1]).start()
        return True

    signal.signal(signal.SIGUSR1, signal.default_int_handler)
    session.provide("interrupt", 0, interrupt)
    with pytest.raises(KeyboardInterrupt):
        session.query("interrupt, sleep(200)", timeout_ms=200_000).holds()
    assert session.query("true").holds()


def test_threads_share_a_client_or_a_session(connection):
    actual = {}

    def collect_solutions(limit):
        actual[limit] = collect_values(connection.query("between(1, N, X)", {"N": limit}))

    threads = [
        threading.Thread(target=collect_solutions, args=[limit], daemon=True)
        for limit in range(100, 104)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert actual == {limit: list(range(1, limit + 1)) for limit in range(100, 104)}
