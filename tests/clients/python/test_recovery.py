import asyncio
import signal
import threading

import pytest
import resolvent
from resolvent import Client
from resolvent.websocket_connection import WebSocketConnection
from websockets.exceptions import ConnectionClosedError


@pytest.fixture
def proxied_client(proxy):
    with Client(proxy.url) as client:
        yield client


@pytest.mark.parametrize("direction", ["request", "reply"])
def test_a_disconnect_neither_skips_nor_repeats_a_solution(
    proxy, proxied_client, select_transport, direction
):
    actual = []
    for solution in select_transport(proxied_client).query("between(1, 40, X)", page_size=10):
        actual.append(solution["X"])
        if solution["X"] % 10 == 5:
            proxy.drop_next(direction)
    assert actual == list(range(1, 41))
    assert proxy.drop_count >= 3


@pytest.mark.parametrize("direction", ["request", "reply"])
def test_a_sessions_request_runs_exactly_once(proxy, proxied_client, direction):
    with proxied_client.session() as session:
        session.consult(":- dynamic(n/1).")
        proxy.drop_next(direction)
        assert session.query("assertz(n(1)), sleep(0.1)").holds()
        assert session.query("n(X)").all() == [{"X": 1}]
    assert proxy.drop_count == 1


def test_a_query_interrupted_by_a_disconnect_is_not_reported_as_failed(proxy, proxied_client):
    with proxied_client.session() as session:
        proxy.drop_next("reply", b"started")
        query = session.query("write(started), sleep(0.3)")
        assert query.holds()
        assert (query.output, proxy.drop_count) == ("started", 1)


@pytest.mark.parametrize("lost", ["call", "reply"])
def test_a_host_function_is_called_once(proxy, proxied_client, lost):
    calls = []

    def double(number):
        calls.append(number)
        if lost == "reply":
            proxy.drop_next("request")
        return 2 * number

    with proxied_client.session() as session:
        session.provide_function("double", 2, double)
        if lost == "call":
            proxy.drop_next("reply")
        assert session.query("double(4, X)").all() == [{"X": 8}]
    assert (calls, proxy.drop_count) == ([4], 1)


def test_closing_a_connection_that_has_just_been_lost_is_no_error():
    class ResetSocket:
        async def __aiter__(self):
            yield "last"

        async def close(self, _code):
            self.close_code = 1006
            raise ConnectionClosedError(None, None)

    async def open_and_close():
        connection = WebSocketConnection(ResetSocket())
        assert not await connection.close()
        return connection

    connection = asyncio.run(open_and_close())
    assert (connection.is_open, list(connection.frames)) == (False, ["last"])


def test_iteration_survives_a_restart(start_server, select_transport):
    server = start_server()
    with Client(server.url, retry_seconds=60) as client:
        connection = select_transport(client)
        actual = []
        for solution in connection.query("n(X)", theory="n(X) :- between(1, 30, X).", page_size=10):
            actual.append(solution["X"])
            if solution["X"] == 10:
                server.stop()
                restart_timer = threading.Timer(0.2, server.start)
                restart_timer.start()
        restart_timer.join()
        assert actual == list(range(1, 31))


def test_a_session_keeps_its_clauses_and_functions_after_a_crash(start_server):
    server = start_server("--save-after-ms", "0")
    with Client(server.url) as client, client.session() as session:
        session.consult("quadruple(X, Z) :- double(X, Y), double(Y, Z).")
        session.provide_function("double", 2, lambda number: 2 * number)
        server.restart(signal.SIGKILL)
        assert session.query("quadruple(1, X)").all() == [{"X": 4}]


def test_a_crash_during_a_request_repeats_no_solution_or_output(start_server):
    server = start_server()
    numbers = []

    def crash_once(number):
        numbers.append(number)
        if numbers == [1, 2]:
            server.restart(signal.SIGKILL)
        return True

    with Client(server.url, retry_seconds=60) as client, client.session() as session:
        session.provide("crash_once", 1, crash_once)
        query = session.query("between(1, 3, X), write(X), crash_once(X)")
        assert (query.all(), query.output) == ([{"X": 1}, {"X": 2}, {"X": 3}], "123")
    assert numbers.count(2) == 2


def test_close_code_1001_from_a_proxy_resumes_the_session(proxy, proxied_client):
    with proxied_client.session() as session:
        session.provide("reload_proxy", 0, lambda: proxy.send_going_away() or True)
        assert session.query("assertz(n(1)), reload_proxy, assertz(n(2))").holds()
        proxy.send_going_away()
        assert session.query("n(X)").all() == [{"X": 1}, {"X": 2}]


def test_a_lost_release_is_sent_again_in_order(proxy, proxied_client):
    with proxied_client.session() as session:
        with session.query("repeat").open() as cursor:
            cursor.next()
            proxy.drop_next("request")
        session.provide("disconnect", 0, lambda: proxy.drop_next("request") or True)
        assert session.query("assertz(n(1)), disconnect").holds()
        assert (session.query("n(X)").all(), proxy.drop_count) == ([{"X": 1}], 2)


def test_close_ends_a_session_whose_connection_was_lost(proxy, proxied_client):
    with proxied_client.session() as session:
        assert session.query("true").holds()
        proxy.drop_next("request")
    assert (proxy.drop_count, proxy.close_codes) == (1, [1000])


def test_lost_server_state_raises_cursor_gone(start_server, select_transport):
    server = start_server("--store", "memory")
    with Client(server.url) as client:
        solutions = iter(select_transport(client).query("between(1, 9, X)"))
        next(solutions)
        server.restart()
        with pytest.raises(resolvent.CursorGoneError):
            next(solutions)


def test_retries_stop_after_retry_seconds(start_server, select_transport):
    server = start_server()
    server.stop()
    with (
        Client(server.url, retry_seconds=0.2) as client,
        pytest.raises(resolvent.ConnectionFailedError),
    ):
        select_transport(client).query("true").holds()
    server.start()


def test_an_overloaded_request_is_retried(start_server):
    with Client(start_server("--max-cursors", "1").url) as client:
        open_query = iter(client.query("repeat"))
        next(open_query)
        threading.Timer(0.2, open_query.close).start()
        assert len(client.query("between(1, 3, X)").all()) == 3
