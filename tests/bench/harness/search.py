"""The search suite: all solutions of solution/1 on the classic and the concurrent engine."""

import statistics
from collections.abc import Iterator
from functools import partial

from measure import Measurement, expect_equal, try_measure
from report import Ratio, Table
from server import MAX_LIMITS, SOLVE_PATH, Json, Server, start_resolvent
from settings import Settings, find_programs

# Each column's engine and number of workers.
COLUMNS = {"classic": ("classic", 2), "1 worker": ("concurrent", 1), "2 workers": ("concurrent", 2)}
RATIOS = [Ratio("x on 1", "classic", "1 worker"), Ratio("x on 2", "classic", "2 workers")]


class SearchBenchmark:
    """Benchmarks one program. Every run must return the same set of solutions as the first."""

    def __init__(self, theory: str) -> None:
        self._request: Json = {"theory": theory, "terms": "text", "limit": 100000, **MAX_LIMITS}
        self._solutions: list[str] | None = None

    def time_streaming(self, server: Server, engine: str) -> float:
        seconds, results = server.solve(goal="solution(S)", engine=engine, **self._request)
        solutions = sorted(bindings["S"] for bindings in results)
        self._check_count(server, str(len(solutions)))
        self._solutions = self._solutions or solutions
        expect_equal("the set of solutions", solutions, self._solutions)
        return seconds

    def time_counting(self, server: Server, engine: str) -> float:
        goal = "aggregate_all(count, solution(_), N)"
        seconds, results = server.solve(goal=goal, engine=engine, **self._request)
        expect_equal("solutions", len(results), 1)
        self._check_count(server, results[0]["N"])
        return seconds

    def measure_work_sharing(self, server: Server, worker_count: int) -> list[Measurement]:
        """Returns the steal count, the kilobytes copied, and the workers' idle percentage."""
        request = {"goal": "aggregate_all(count, solution(_), _)", "engine": "concurrent"}
        server.solve(**request, **self._request)
        initial_cpu_seconds = server.get_cpu_seconds()
        seconds, reply = server.request_json(SOLVE_PATH, request | self._request)
        busy_fraction = (server.get_cpu_seconds() - initial_cpu_seconds) / (worker_count * seconds)
        return [
            reply["stats"]["steals"],
            reply["stats"]["bytes_copied"] / 1024,
            100 * (1 - busy_fraction),
        ]

    def _check_count(self, server: Server, count: str) -> None:
        _, expected = server.solve(goal="expected_count(N)", **self._request)
        expect_equal("the number of solutions", count, expected[0]["N"])


def measure_search(
    settings: Settings,
    benchmark: SearchBenchmark,
    is_streamed: bool,
    engine: str,
    worker_count: int,
) -> float:
    time_once = benchmark.time_streaming if is_streamed else benchmark.time_counting
    with start_resolvent(settings, threads=worker_count) as server:
        return min(time_once(server, engine) for _ in range(settings.run_count))


def measure_tiny_query(server: Server, engine: str) -> float:
    """Returns the median of `stats.time_us`, in seconds."""
    request = {"theory": "p(1). p(2). p(3).", "goal": "p(X)", "engine": engine}
    times = [server.request_json(SOLVE_PATH, request)[1]["stats"]["time_us"] for _ in range(2000)]
    return float(statistics.median(times)) / 1e6


def run_suite(settings: Settings, pattern: str) -> Iterator[Table]:
    for is_streamed, mode in ((True, "every solution sent"), (False, "under aggregate_all(count)")):
        table = Table(f"search, {mode}: milliseconds", list(COLUMNS), RATIOS, scale=1000)
        for program in find_programs("search", pattern):
            benchmark = SearchBenchmark(program.read_text())
            measurements: list[Measurement] = [
                try_measure(
                    partial(measure_search, settings, benchmark, is_streamed, engine, worker_count)
                )
                for engine, worker_count in COLUMNS.values()
            ]
            table.add_row(program.stem, *measurements)
        yield table

    with start_resolvent(settings, threads=2) as server:
        table = Table("search, sharing between 2 workers", ["steals", "KB copied", "% idle"])
        for program in find_programs("search", pattern):
            table.add_row(
                program.stem, *SearchBenchmark(program.read_text()).measure_work_sharing(server, 2)
            )
        yield table
        engines = ["classic", "concurrent"]
        table = Table("search, a tiny query: microseconds", engines, scale=1e6)
        table.add_row("in the server", *(measure_tiny_query(server, engine) for engine in engines))
        yield table
