"""The limits suite: bounded memory, deep recursion, fairness and timeout accuracy."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial

from measure import BenchError, compute_percentile, expect_equal, try_measure
from report import Table
from server import MAX_LIMITS, SOLVE_PATH, Client, Server, start_resolvent
from service import SampleQuery
from settings import BENCH_DIRECTORY, Settings

# Each iteration passes its term to the next, so the compiler cannot eliminate the allocation.
GARBAGE_THEORY = """
allocate(0, _) :- !.
allocate(N, item(Last, _)) :- M is N - 1, allocate(M, item(N, [Last, M])).
"""
INFINITE_QUERY = {"theory": "spin(N) :- M is (N + 1) mod 1000, spin(M).", "goal": "spin(0)"}
BACKGROUND_QUERY_COUNT = 20
QUERIES_PER_SECOND = 2000
TIMEOUT_MS = 50
TIMEOUTS_PER_SECOND = 60


def measure_allocation_seconds(server: Server) -> float:
    request = MAX_LIMITS | {"memory_mb": 32}
    return server.time_first_solution(
        theory=GARBAGE_THEORY, goal="allocate(100000000, item(0, []))", **request
    )


def measure_allocation_rss_growth(server: Server) -> float:
    server.time_first_solution(goal="true")
    initial_megabytes = server.get_megabytes("VmRSS")
    measure_allocation_seconds(server)
    return server.get_megabytes("VmHWM") - initial_megabytes


def measure_recursion_milliseconds(server: Server) -> float:
    theory = (BENCH_DIRECTORY / "runtime/deep_recursion.pl").read_text()
    return server.time_first_solution(theory=theory, goal="top") * 1000


@contextmanager
def run_background_queries(server: Server, query_count: int) -> Iterator[None]:
    """Runs `query_count` infinite queries. Closing their connections on exit cancels them."""
    with ExitStack() as stack:
        clients = [stack.enter_context(closing(Client(server.port))) for _ in range(query_count)]
        for client in clients:
            client.send_request(SOLVE_PATH, json.dumps(INFINITE_QUERY | MAX_LIMITS).encode())
        time.sleep(0.2)
        yield
        if any(client.has_reply() for client in clients):
            raise BenchError("an infinite query ended")


def measure_small_query_p99(settings: Settings, background_count: int, server: Server) -> float:
    sample = SampleQuery.read_file(BENCH_DIRECTORY / "service/family.pl")
    request = sample.make_inline_request()
    samples = []
    with run_background_queries(server, background_count):
        for _ in range(1 + int(settings.seconds * QUERIES_PER_SECOND)):
            seconds, solutions = server.solve(**request)
            sample.check_solutions(solutions)
            samples.append(seconds)
            time.sleep(0.001)  # Spreads the arrival times over a time slice.
    return compute_percentile(samples, 99) * 1000


def measure_max_timeout_delay(settings: Settings, background_count: int, server: Server) -> float:
    samples = []
    with run_background_queries(server, background_count):
        for _ in range(1 + int(settings.seconds * TIMEOUTS_PER_SECOND)):
            seconds, reply = server.request_json(
                SOLVE_PATH, {**INFINITE_QUERY, "timeout_ms": TIMEOUT_MS}
            )
            expect_equal("the error", reply.get("error", {}).get("code"), "timeout")
            samples.append(seconds)
    return max(samples) * 1000 - TIMEOUT_MS


def measure_on_new_server(settings: Settings, measure_once: Callable[[Server], float]) -> float:
    with start_resolvent(settings) as server:
        return measure_once(server)


def run_suite(settings: Settings, _pattern: str) -> Iterator[Table]:
    rows: dict[str, Callable[[Server], float]] = {
        "100 million allocating steps with memory_mb 32, s": measure_allocation_seconds,
        "the same: growth of the server's peak RSS, MB": measure_allocation_rss_growth,
        "recursion of depth 1,000,000 under the default limits, ms": measure_recursion_milliseconds,
    }
    for background_count, condition in (
        (0, "alone"),
        (BACKGROUND_QUERY_COUNT, f"with {BACKGROUND_QUERY_COUNT} infinite queries"),
    ):
        rows[f"small query {condition}, p99, ms"] = partial(
            measure_small_query_p99, settings, background_count
        )
        rows[f"maximum timeout delay {condition}, ms"] = partial(
            measure_max_timeout_delay, settings, background_count
        )
    table = Table("limits: one run each", ["resolvent"], label_width=max(map(len, rows)))
    for label, measure_once in rows.items():
        table.add_row(label, try_measure(partial(measure_on_new_server, settings, measure_once)))
    yield table
