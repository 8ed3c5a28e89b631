"""The states suite: the cost of suspended queries, in memory and in the store."""

import json
import resource
import socket
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import websocket_client
from measure import BenchError, expect_equal, measure_seconds, try_measure
from processes import HOST, RUN_TIMEOUT_SECONDS
from report import Ratio, Table
from server import SOLVE_PATH, Client, Json, Server, start_resolvent
from service import BASELINES_DIRECTORY, start_baseline
from settings import Settings

QUERY: Json = {"theory": "count(X) :- between(0, inf, X).", "goal": "count(X)", "limit": 1}
CURSOR_COUNT = 100_000
SESSION_COUNT = 10_000
# With --seconds below this default, the cursor and session counts are scaled down.
DEFAULT_SECONDS = 0.5
HOUR_MS = 3_600_000
IN_MEMORY_OPTIONS = {"save_after_ms": HOUR_MS, "evict_after_ms": HOUR_MS}
IDLE_SAMPLE_SECONDS = 1.5


def scale_count(settings: Settings, count: int) -> int:
    return max(1, round(count * min(1, settings.seconds / DEFAULT_SECONDS)))


@contextmanager
def start_with_file_store(settings: Settings, **defaults: int) -> Iterator[Server]:
    with (
        tempfile.TemporaryDirectory(dir=settings.temporary_directory) as store_directory,
        start_resolvent(settings, store=f"{store_directory}/store.db", **defaults) as server,
    ):
        yield server


def open_cursors(client: Client, count: int) -> list[str]:
    return [
        client.request_json(SOLVE_PATH, QUERY | {"keep": True})[1]["cursor"] for _ in range(count)
    ]


def time_second_page(client: Client, cursor: str) -> float:
    seconds, page = client.request_json(f"/v1/cursors/{cursor}/next", {})
    expect_equal("solutions", page["solutions"], [{"bindings": {"X": 1}}])
    return seconds


def wait_until_idle(server: Server) -> None:
    """Waits until the server's CPU use is below 5%, so that saving and eviction have finished."""
    deadline = time.monotonic() + RUN_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        initial_cpu_seconds = server.get_cpu_seconds()
        time.sleep(IDLE_SAMPLE_SECONDS)
        if server.get_cpu_seconds() - initial_cpu_seconds < IDLE_SAMPLE_SECONDS / 20:
            return
    raise BenchError(f"the server did not become idle within {RUN_TIMEOUT_SECONDS} s")


def measure_kilobytes_per_cursor(settings: Settings, **defaults: int) -> float:
    count = scale_count(settings, CURSOR_COUNT // 5)
    with start_with_file_store(settings, **defaults) as server:
        open_cursors(server, 100)
        initial_megabytes = server.get_megabytes("VmRSS")
        open_cursors(server, count)
        return (server.get_megabytes("VmRSS") - initial_megabytes) * 1024 / count


def measure_many_open_queries(settings: Settings) -> dict[str, float]:
    """Opens many cursors and sessions with the default options, then checks that each resumes."""
    _, max_open_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max_open_files, max_open_files))
    with (
        start_with_file_store(settings, connection_idle_ms=HOUR_MS) as server,
        ExitStack() as stack,
    ):
        server.time_first_solution(goal="true")
        measurements: dict[str, float] = {
            "threads with nothing open": server.get_status_field("Threads")
        }
        cursors = open_cursors(server, scale_count(settings, CURSOR_COUNT))
        sessions = []
        for _ in range(scale_count(settings, SESSION_COUNT)):
            connection = socket.create_connection((HOST, server.port), RUN_TIMEOUT_SECONDS)
            sessions.append(websocket_client.Session(stack.enter_context(connection), server.port))
            sessions[-1].execute_request(op="solve", **QUERY)
        wait_until_idle(server)
        description = f"{len(cursors):,} cursors and {len(sessions):,} sessions"
        measurements[f"threads with {description}"] = server.get_status_field("Threads")
        measurements["the same: RSS, MB"] = server.get_megabytes("VmRSS")
        for cursor in cursors:
            time_second_page(server, cursor)
        for session in sessions:
            expect_equal(
                "bindings", session.execute_request(op="next")[1][0].get("bindings"), {"X": 1}
            )
    return measurements


def measure_rest_next_microseconds(settings: Settings, **defaults: int) -> float:
    with start_with_file_store(settings, **defaults) as server:
        cursors = open_cursors(server, scale_count(settings, 2000))
        wait_until_idle(server)
        return statistics.median(time_second_page(server, cursor) for cursor in cursors) * 1e6


def measure_pengines_next_microseconds(settings: Settings) -> float:
    request = {"src_text": QUERY["theory"], "ask": QUERY["goal"], "format": "json", "chunk": 1}
    with start_baseline(["swipl", "-O", BASELINES_DIRECTORY / "pengines_server.pl"]) as client:
        pengine = client.request_json("/pengine/create", request)[1]["id"]
        path = f"/pengine/send?id={pengine}&event=next&format=json"
        samples = []
        for number in range(1, 1 + scale_count(settings, 2000)):
            seconds, (status, text) = measure_seconds(
                lambda: client.request_bytes(path, b"", "GET")
            )
            expect_equal("status", status, 200)
            expect_equal("solutions", json.loads(text).get("data"), [{"X": number}])
            samples.append(seconds)
        return statistics.median(samples) * 1e6


def run_suite(settings: Settings, _pattern: str) -> Iterator[Table]:
    table = Table("states: small queries, on a SQLite file", ["resolvent"], label_width=52)
    table.add_row(
        "a saved idle cursor in memory, KB",
        try_measure(partial(measure_kilobytes_per_cursor, settings, evict_after_ms=HOUR_MS)),
    )
    try:
        for label, measurement in measure_many_open_queries(settings).items():
            table.add_row(label, measurement)
    except (BenchError, OSError) as error:
        table.add_row("many cursors and sessions", BenchError(error))
    for label, options in {
        "live": IN_MEMORY_OPTIONS,
        "evicted": {"save_after_ms": 100, "evict_after_ms": 100},
        "live, saved before the reply": IN_MEMORY_OPTIONS | {"save_after_ms": 0},
        "evicted, saved before the reply": {"evict_after_ms": 0},
    }.items():
        measure_once = partial(measure_rest_next_microseconds, settings, **options)
        table.add_row(f"REST next, {label}, p50, us", try_measure(measure_once))
    yield table

    systems = {"resolvent": partial(websocket_client.measure_next_microseconds, settings, 50)}
    if settings.includes_baselines:
        systems["Pengines"] = partial(measure_pengines_next_microseconds, settings)
    table = Table("states: a live next", list(systems), [Ratio("x", "Pengines", "resolvent")])
    table.add_row("over WebSocket, p50, us", *map(try_measure, systems.values()))
    yield table
