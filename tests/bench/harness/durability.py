"""The durability suite: what committing before each reply costs, under the default options."""

import json
import selectors
import socket
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import websocket_client
from measure import BenchError, expect_equal, try_measure
from processes import HOST, RUN_TIMEOUT_SECONDS
from report import Table
from server import SOLVE_PATH, Client, Json, Server
from service import CONNECTION_COUNT, WRK_DURATION_FACTOR, run_wrk
from settings import Settings
from suspended_queries import open_cursors, start_with_file_store, time_second_page

SMALL_QUERY: Json = {"goal": "between(0, inf, X)", "limit": 1, "keep": True}
# A list of a million integers takes 16 MB.
LARGE_QUERY = SMALL_QUERY | {"goal": "numlist(0, 1000000, _L), member(X, _L)"}
ASSERT_GOAL = "assertz(p(1))"
BURST_CURSOR_COUNT = 120
BURST_BUDGET_MB = 300


def open_session(
    stack: ExitStack, server: Server
) -> tuple[socket.socket, websocket_client.Session]:
    connection = socket.create_connection((HOST, server.port), RUN_TIMEOUT_SECONDS)
    return stack.enter_context(connection), websocket_client.Session(connection, server.port)


def measure_page_rate(settings: Settings) -> float:
    script = Path(__file__).with_name("paging.lua")
    with start_with_file_store(settings) as server:
        url = f"http://{HOST}:{server.port}"
        rates = []
        for _ in range(settings.run_count):
            # Each client opens its cursor on a connection of its own.
            cursors = []
            for _ in range(CONNECTION_COUNT + 1):
                with closing(Client(server.port)) as client:
                    cursors += open_cursors(client, 1)
            rates.append(run_wrk(settings, script, url, *cursors))
        return max(rates)


def measure_session_rate(settings: Settings, goal: str) -> float:
    """Each session sends its next request as soon as the previous one has ended."""
    frame = websocket_client.make_request_frame(op="solve", goal=goal)
    with start_with_file_store(settings) as server, ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())
        for _ in range(CONNECTION_COUNT):
            connection, _session = open_session(stack, server)
            selector.register(connection, selectors.EVENT_READ, connection)
            connection.sendall(frame)
        request_count = 0
        start = time.monotonic()
        while (elapsed := time.monotonic() - start) < settings.seconds * WRK_DURATION_FACTOR:
            for key, _ in selector.select(RUN_TIMEOUT_SECONDS):
                data = key.data.recv(1 << 16)
                if not data or b'"error"' in data:
                    raise BenchError(f"unexpected events: {data!r:.300}")
                if b'"event":"end"' in data:
                    request_count += 1
                    key.data.sendall(frame)
    return request_count / elapsed


def measure_page_microseconds(settings: Settings, query: Json) -> float:
    with start_with_file_store(settings) as server:
        page = server.request_json(SOLVE_PATH, query)[1]
        samples = []
        for value in range(1, 1001):
            seconds, page = server.request_json(f"/v1/cursors/{page['cursor']}/next", {})
            expect_equal("solutions", page["solutions"], [{"bindings": {"X": value}}])
            samples.append(seconds)
        return statistics.median(samples) * 1e6


def measure_assert_microseconds(settings: Settings, open_query_count: int) -> float:
    with start_with_file_store(settings) as server, ExitStack() as stack:
        _, session = open_session(stack, server)
        for _ in range(open_query_count):
            session.execute_request(
                op="solve", **SMALL_QUERY | {"goal": "numlist(1, 2000, _L), member(X, _L)"}
            )
        samples = [session.execute_request(op="solve", goal=ASSERT_GOAL)[0] for _ in range(200)]
    return statistics.median(samples) * 1e6


def measure_burst_peak_megabytes(settings: Settings) -> float:
    """Opens far more large cursors than fit in the budget, and then continues all at once."""

    def open_cursor() -> str:
        deadline = time.monotonic() + RUN_TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            _, body = server.request_bytes(SOLVE_PATH, json.dumps(LARGE_QUERY).encode())
            if cursor := json.loads(body).get("cursor"):
                return str(cursor)
        raise BenchError("the server did not free memory for another cursor")

    def continue_cursor(cursor: str) -> None:
        with closing(Client(server.port)) as client:
            time_second_page(client, cursor)

    with start_with_file_store(settings, max_total_memory_mb=BURST_BUDGET_MB) as server:
        cursors = [open_cursor() for _ in range(BURST_CURSOR_COUNT)]
        with ThreadPoolExecutor(len(cursors)) as executor:
            list(executor.map(continue_cursor, cursors))
        return server.get_megabytes("VmHWM")


def run_suite(settings: Settings, _pattern: str) -> Iterator[Table]:
    table = Table("durability: default options, on a SQLite file", ["resolvent"], label_width=64)
    measurements: dict[str, Callable[[Settings], float]] = {
        f"{CONNECTION_COUNT} clients that page, pages/s": measure_page_rate,
        f"{CONNECTION_COUNT} sessions that assert, requests/s": partial(
            measure_session_rate, goal=ASSERT_GOAL
        ),
        f"{CONNECTION_COUNT} sessions that change nothing, requests/s": partial(
            measure_session_rate, goal="X = 1"
        ),
        "a page of a small state, p50, us": partial(measure_page_microseconds, query=SMALL_QUERY),
        "a page of a 16 MB state, p50, us": partial(measure_page_microseconds, query=LARGE_QUERY),
        "an assert, p50, us": partial(measure_assert_microseconds, open_query_count=0),
        "an assert beside 900 open queries, p50, us": partial(
            measure_assert_microseconds, open_query_count=900
        ),
        f"{BURST_CURSOR_COUNT} restores of 16 MB at once in {BURST_BUDGET_MB} MB: peak RSS, MB": (
            measure_burst_peak_megabytes
        ),
    }
    for label, measure in measurements.items():
        table.add_row(label, try_measure(partial(measure, settings)))
    yield table
