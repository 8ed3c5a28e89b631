"""Traces, effects, and cursors that the caller advances explicitly."""

import asyncio

import pytest
import resolvent
from resolvent import AsyncClient, Client, Compound

THEORY = "p(1).\np(2).\nq(X) :- p(X), true."


def test_a_trace_has_the_first_transitions_with_no_gap(connection):
    full = connection.query("q(X)", theory=THEORY, trace=1000)
    assert len(list(full)) == 2
    assert [transition.step for transition in full.trace] == list(range(len(full.trace)))
    assert (full.trace[0].state, full.trace[-1].state) == ("Init", "End")
    assert Compound("p", 2) in [transition.goal for transition in full.trace if transition.proved]
    assert not full.trace_truncated
    for trace_limit in (3, len(full.trace) - 1):
        truncated = connection.query("q(X)", theory=THEORY, trace=trace_limit)
        assert len(list(truncated)) == 2
        assert (truncated.trace, truncated.trace_truncated) == (full.trace[:trace_limit], True)


def test_effects_and_errors_are_those_of_the_latest_run(connection):
    goal = "member(X, [1, 2, 3]), (X = 2 -> throw(two) ; assertz(n(X)))"
    query = connection.query(goal, engine="concurrent", on_error="continue", effects=True)
    for _ in range(2):
        assert list(query) == [{"X": 1}, {"X": 3}]
        assert [effect.args[-1] for effect in query.effects] == [Compound("n", 1), Compound("n", 3)]
        assert [(type(error), error.term) for error in query.errors] == [
            (resolvent.PrologError, "two")
        ]


def test_a_suspended_query_resumes(connection):
    assert connection.query("sleep(0.3)", timeout_ms=100, on_timeout="suspend").holds()
    with connection.query("repeat, fail", timeout_ms=100, on_timeout="suspend").open() as cursor:
        assert cursor.next().solutions == cursor.next().solutions == []
        assert not cursor.inspect().traced
    assert cursor.next() is None


def test_a_cursor_returns_pages_and_inspections(connection):
    with connection.query("q(X)", theory=THEORY, trace=1).open() as cursor:
        assert cursor.inspect().state == "Init"
        assert cursor.next().solutions == [{"X": 1}]
        inspection = cursor.inspect()
        assert (inspection.state, inspection.choice_point_count) == ("End", 1)
        assert (inspection.choice_points[0].kind, inspection.choice_points[0].predicate) == (
            "clauses",
            "p/1",
        )
        assert cursor.next(5).solutions == [{"X": 2}]
        assert (cursor.next(), cursor.inspect()) == (None, None)


def test_steps_reach_each_solution_and_then_the_halt(session):
    flags = {"track_variables": "on"}
    query = session.query("q(X) ; throw(up)", theory=THEORY, flags=flags, trace=1)
    solutions, transitions, variables = [], [], []
    with query.open() as cursor, pytest.raises(resolvent.PrologError):
        while page := cursor.step():
            solutions += page.solutions
            transitions += page.transitions
            if inspection := cursor.inspect():
                variables += [frame.variables for frame in inspection.frames if frame.line == 3]
    assert solutions == [{"X": 1}, {"X": 2}]
    assert [transition.step for transition in transitions] == list(range(len(transitions)))
    assert transitions[-1].state == "Halt"
    assert {"X": 2} in variables


def test_an_unsupported_step_raises_and_leaves_the_cursor_open(client, session):
    for connection, error, message in [
        (client, TypeError, "session"),
        (session, resolvent.BadRequestError, "trace"),
    ]:
        with connection.query("X = 1").open() as cursor:
            with pytest.raises(error, match=message):
                cursor.step()
            assert cursor.next().solutions == [{"X": 1}]


def test_closing_a_cursor_releases_the_query(start_server, select_transport):
    server = start_server("--max-cursors", "1", "--max-session-queries", "1")
    with Client(server.url, retry_seconds=0) as client:
        query = select_transport(client).query("repeat")
        for _ in range(2):
            with query.open() as cursor:
                assert cursor.next(2).solutions == [{}, {}]


def test_an_async_cursor_steps_and_inspects(server):
    async def main():
        async with (
            AsyncClient(server.url) as client,
            client.session() as session,
            session.query("true", trace=1).open() as cursor,
        ):
            return (await cursor.step(2)).transitions[-1].state, (await cursor.inspect()).step

    assert asyncio.run(main()) == ("GoalSelection", 1)
