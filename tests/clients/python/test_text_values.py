"""Arithmetic refuses the names that arrive as JSON strings."""

import math
import signal

import pytest
from resolvent import Atom, Client, Compound, PrologError, String

RULES = """
:- dynamic(score/2).
approved(Name) :- score(Name, Score), Score > 650.
static_area(A) :- A is pi * 2.
guarded_area(A) :- catch(setof(X, X is pi * 2, [A]), _, fail).
:- dynamic(dynamic_area/1).
dynamic_area(A) :- A is pi * 2.
"""


def assert_refused(query):
    with pytest.raises(PrologError, match="JSON string"):
        query.all()


@pytest.mark.parametrize(
    "value", ["inf", "pi", "e", "nan", "cputime", "max_integer", ["e"], ["z"], String("7")]
)
def test_a_bound_string_is_not_evaluated(connection, value):
    assert_refused(connection.query("S > 650 ; S =< 650", bindings={"S": value}))
    assert_refused(connection.query("_ is 1 + S", bindings={"S": value}))


@pytest.mark.parametrize(
    ("goal", "value"),
    [
        ("S = json([score = V]), V > 650", {"score": "inf"}),
        ("S = json([K = _]), K > 650", {"inf": 1}),
        ("downcase_atom(S, V), V > 650", "INF"),
        ("normalize_space(atom(V), S), V > 650", " inf "),
        ("atom_string(V, S), V > 650", String("inf")),
        ("assertz((p :- S > 650)), p", "inf"),
        ("copy_term(S > 650, G), G", "inf"),
        ("S > 650", Compound("+", "inf", 1)),
    ],
)
def test_nested_and_converted_text_is_not_evaluated(connection, goal, value):
    assert_refused(connection.query(goal, bindings={"S": value}))


def test_an_explicit_atom_is_evaluated(connection):
    assert connection.query("X is S", bindings={"S": Atom("pi")}).first()["X"] == math.pi


@pytest.mark.parametrize(
    "goal", ["A is pi * 2", "static_area(A)", "guarded_area(A)", "dynamic_area(A)"]
)
def test_a_constant_in_the_program_is_still_evaluated(client, goal):
    query = client.query(f"S == pi, {goal}", theory=RULES, bindings={"S": "pi"})
    assert query.first()["A"] == 2 * math.pi


def test_a_constant_in_an_explained_goal_is_still_evaluated(client):
    query = client.query(
        "S == pi, static_area(A), A =:= 2 * pi", theory=RULES, bindings={"S": "pi"}, explain=True
    )
    assert query.holds()


def test_library_type_checks_work_beside_the_text_inf(client):
    assert client.query("must_be(nonneg, 1), atom(S)", bindings={"S": "inf"}).holds()


def test_compiled_code_refuses_text(client):
    theory = "high(S) :- S > 650.\nrun(S) :- forall(between(1, 5000, _), high(700)), high(S)."
    assert_refused(client.query("run(S)", theory=theory, bindings={"S": "inf"}))


def test_facts_affect_only_their_own_query(client):
    assert_refused(client.query("approved(_)", theory=RULES, facts={"score": [["ann", "inf"]]}))
    assert client.query("X = inf, X > 650", theory=RULES).holds()


def test_a_session_keeps_only_the_text_that_a_query_stores(session):
    assert session.query("atom(S)", bindings={"S": "inf"}).holds()
    assert session.query("X = inf, X > 650").holds()
    assert session.query("assertz(score(S))", bindings={"S": "inf"}).holds()
    assert_refused(session.query("score(S), S > 650"))


def test_a_reply_is_text(session):
    session.provide("score", 1, lambda _: [["pi"]])
    assert session.query("score(_), X is pi").first()["X"] == math.pi
    assert_refused(session.query("score(S), S > 3"))


def test_a_restored_cursor_keeps_its_text(start_server):
    server = start_server()
    with Client(server.url) as client:
        goal = "between(1, 5, N), catch((S > 650, R = high), _, R = refused)"
        results = []
        for solution in client.query(goal, bindings={"S": "inf"}, page_size=1):
            results.append(solution["R"])
            if solution["N"] == 1:
                server.restart()
        assert results == ["refused"] * 5


def test_stored_text_survives_merges_checkpoints_and_restarts(start_server):
    server = start_server()
    with Client(server.url) as client:
        client.put_theory("t", RULES)
        client.update_facts("t", add={"score": [["ann", "inf"]]})
        for index in range(60):
            client.update_facts("t", add={"score": [[f"{index:04000}", 1]]})
        assert_refused(client.query("approved(ann)", use="t"))
        server.restart(signal.SIGKILL)
        assert_refused(client.query("approved(ann)", use="t"))
        assert client.query("X is inf, X > 650", use="t").holds()
