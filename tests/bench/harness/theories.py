"""The theories suite: a large stored theory, its updates, and requests that use stored rules."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

from load import make_edge_row, make_edge_theory
from measure import BenchError, compute_percentile, expect_equal, try_measure
from processes import run_command
from report import Ratio, Table
from server import MAX_LIMITS, SOLVE_PATH, Client, Json, Server, start_resolvent
from service import SampleQuery, measure_request_rate, measure_resolvent, measure_swipl_handler
from settings import Settings, find_programs

THEORY_PATH = "/v1/theories/edges"
ROWS_PER_UPDATE = 10
SAMPLE_COUNT = 1000
UPDATE_COUNT = 10000
# An update removes the rows that were added this many updates before.
WINDOW = 1000


def make_rows(first_key: int) -> Json:
    return {"edge": [make_edge_row(n) for n in range(first_key, first_key + ROWS_PER_UPDATE)]}


def time_lookup(client: Client, key: int, fact_count: int) -> float:
    """Returns `stats.time_us` of a lookup that adds request facts to the stored facts."""
    request = {"use": "edges", "goal": "edge(K, N, W)", "bindings": {"K": key}}
    reply = client.request_json(SOLVE_PATH, request | {"facts": make_rows(10 * fact_count)})[1]
    expect_equal(
        "rows",
        [[*solution["bindings"].values()] for solution in reply["solutions"]],
        [make_edge_row(key)],
    )
    return int(reply["stats"]["time_us"])


def measure_swipl_rss(source: Path) -> float:
    goal = f"consult('{source}'), edge(1, _, _), read_file_to_string('/proc/self/status', S, [])"
    status = run_command(["swipl", "-O", "-g", f"{goal}, write(S)", "-t", "halt"])
    return int(status.partition("VmRSS:")[2].split()[0]) / 1024


def time_updates(server: Client, changes: list[Json]) -> list[float]:
    return [server.request_json(f"{THEORY_PATH}/facts", change)[0] * 1000 for change in changes]


def check_concurrent_reads(
    port: int, first_key: int, base_version: int, stop: threading.Event
) -> int:
    """Checks the newest and oldest rows of each version read. Returns the number of reads."""
    read_count, step = 0, 0
    with closing(Client(port)) as client:
        while not stop.is_set():
            step_ranges = [
                range(max(0, boundary - 20), boundary + 20)
                for boundary in (step - WINDOW, step)
                if boundary >= 0
            ]
            keys = [
                first_key + ROWS_PER_UPDATE * index + row
                for step_range in step_ranges
                for index in step_range
                for row in (0, 9)
            ]
            goal = "findall(K, (member(K, _Keys), edge(K, _, _)), Found)"
            request = {"use": "edges", "goal": goal, "bindings": {"_Keys": keys}}
            reply = client.request_json(SOLVE_PATH, request)[1]
            step = reply["version"] - base_version
            expected_keys = [
                key for key in keys if step - WINDOW <= (key - first_key) // ROWS_PER_UPDATE < step
            ]
            expect_equal("rows", reply["solutions"][0]["bindings"]["Found"], expected_keys)
            read_count += 1
    return read_count


def measure_sustained_updates(server: Server, fact_count: int) -> Iterator[tuple[str, float]]:
    first_key, stop = 2 * fact_count, threading.Event()
    version = server.request_json(f"{THEORY_PATH}/facts", {})[1]["version"]
    changes = [
        {
            "add": make_rows(first_key + ROWS_PER_UPDATE * step),
            "remove": make_rows(first_key + ROWS_PER_UPDATE * (step - WINDOW)),
        }
        for step in range(UPDATE_COUNT)
    ]
    with ThreadPoolExecutor() as pool:
        reader = pool.submit(check_concurrent_reads, server.port, first_key, version, stop)
        try:
            for start, end in (0, UPDATE_COUNT // 5), (UPDATE_COUNT // 5, UPDATE_COUNT):
                time_updates(server, changes[start:end])
                yield f"MB resident after {end:,} updates", server.get_megabytes("VmRSS")
        finally:
            stop.set()
        yield "concurrent reads, each of a consistent version", reader.result()


def measure_large_theory(settings: Settings) -> Iterator[tuple[str, float]]:
    fact_count = settings.fact_count
    text = make_edge_theory(fact_count)
    store = str(settings.temporary_directory / "theories.db")
    with start_resolvent(settings, store=store) as server:
        yield (
            "seconds to PUT",
            server.request_json(THEORY_PATH, {"theory": text, **MAX_LIMITS}, "PUT")[0],
        )
        yield "seconds to the first lookup, which indexes", time_lookup(server, 1, fact_count) / 1e6
        yield "MB resident", server.get_megabytes("VmRSS")
        cpu_seconds = server.get_cpu_seconds()
        times = [
            time_lookup(server, n * 7919 % fact_count, fact_count) for n in range(SAMPLE_COUNT)
        ]
        yield (
            "us of CPU per lookup, with HTTP",
            (server.get_cpu_seconds() - cpu_seconds) / SAMPLE_COUNT * 1e6,
        )
        yield "us per lookup in the server, median", compute_percentile(times, 50)
        yield "us per lookup in the server, 99%", compute_percentile(times, 99)
        for kind, first_key in ("add", fact_count), ("remove", fact_count // 2):
            changes = [
                {kind: make_rows(first_key + ROWS_PER_UPDATE * n)} for n in range(SAMPLE_COUNT)
            ]
            cpu_seconds = server.get_cpu_seconds()
            times = time_updates(server, changes)
            cpu_seconds = server.get_cpu_seconds() - cpu_seconds
            yield (
                f"ms of CPU to {kind} {ROWS_PER_UPDATE} facts, with merges",
                cpu_seconds / SAMPLE_COUNT * 1000,
            )
            yield (
                f"ms to {kind} {ROWS_PER_UPDATE} facts and commit, median",
                compute_percentile(times, 50),
            )
            yield (
                f"ms to {kind} {ROWS_PER_UPDATE} facts and commit, 99%",
                compute_percentile(times, 99),
            )
        yield from measure_sustained_updates(server, fact_count)

    start = time.perf_counter()
    with start_resolvent(settings, store=store) as server:
        time_lookup(server, 1, fact_count)
        yield "seconds from a start after SIGKILL to a lookup", time.perf_counter() - start
        yield "seconds of CPU for that restart", server.get_cpu_seconds()
        yield "MB resident after that restart", server.get_megabytes("VmRSS")
    if settings.includes_baselines:
        source = settings.temporary_directory / "facts.pl"
        source.write_text(text)
        yield "MB resident in swipl", measure_swipl_rss(source)


def measure_stored_theory(settings: Settings, sample: SampleQuery) -> float:
    with start_resolvent(settings) as server:
        server.request_json("/v1/theories/rules", {"theory": sample.path.read_text()}, "PUT")
        request = {"use": "rules", "goal": sample.goal}
        return measure_request_rate(settings, server, SOLVE_PATH, request, sample.check_reply)


def run_suite(settings: Settings, _pattern: str) -> Iterator[Table]:
    table = Table(
        f"theories: {settings.fact_count:,} facts in SQLite", ["resolvent"], label_width=48
    )
    try:
        for label, measurement in measure_large_theory(settings):
            table.add_row(label, measurement)
    except BenchError as error:
        table.add_row("remaining measurements", error)
    yield table
    systems = {"stored": measure_stored_theory, "inline": measure_resolvent}
    if settings.includes_baselines:
        systems["swipl handler"] = measure_swipl_handler
    ratios = [Ratio(f"x {name}", "stored", name) for name in list(systems)[1:]]
    table = Table("theories: requests per second", [*systems], ratios)
    for program in find_programs("service", "*"):
        sample = SampleQuery.read_file(program)
        table.add_row(
            program.stem,
            *(try_measure(partial(system, settings, sample)) for system in systems.values()),
        )
    yield table
