"""The soak suite: a long mix of valid and invalid requests, with checks of results and memory."""

import itertools
import random
import statistics
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from measure import BenchError, Measurement, expect_equal, try_measure
from report import Table
from server import Client, Server, start_resolvent
from settings import Settings
from soak_traffic import TRAFFIC_KINDS, Traffic

# The server gets its default budget for a container of CAP_MB. The soak test fails if the peak RSS
# exceeds CAP_MB, at which such a container would be killed.
CAP_MB = 1024
BUDGET_MB = CAP_MB * 3 // 4
PERIOD_COUNT = 10
# During the warm-up periods, caches fill and abandoned cursors and sessions start to expire.
WARM_UP_PERIODS = 4
MAX_GROWTH_MB = 32
SAMPLE_SECONDS = 0.1


class SoakState:
    def __init__(self) -> None:
        self.iteration_counts: Counter[str] = Counter()
        self.errors: dict[str, BenchError] = {}
        self.stop = threading.Event()


def send_until_stopped(port: int, name: str, state: SoakState) -> None:
    send_traffic: Traffic = TRAFFIC_KINDS[name]
    generator = random.Random(name)
    with closing(Client(port)) as client:
        for iteration in itertools.count():
            try:
                send_traffic(client, iteration, generator)
            except (BenchError, OSError, LookupError, ValueError) as error:
                state.errors[name] = BenchError(f"iteration {iteration}: {error!r}")
                return
            state.iteration_counts[name] += 1
            if state.stop.is_set():
                return


def measure_baseline_rss(server: Server, seconds: float) -> float:
    """Returns the 10th percentile of RSS, which excludes the peaks caused by runaway queries."""
    samples: list[float] = []
    end = time.monotonic() + seconds
    while time.monotonic() < end or len(samples) < 2:
        samples.append(server.get_megabytes("VmRSS"))
        time.sleep(SAMPLE_SECONDS)
    return statistics.quantiles(samples, n=10, method="inclusive")[0]


def check_limit(limit: float, value: float) -> Measurement:
    return (
        value if value <= limit else BenchError(f"{value:.0f} MB exceeds the limit of {limit} MB")
    )


def run_soak(settings: Settings, server: Server, table: Table) -> float:
    """Adds rows to `table`, and returns the growth of the baseline RSS after the warm-up."""
    state = SoakState()
    baseline_rss = []
    with ThreadPoolExecutor(len(TRAFFIC_KINDS)) as pool:
        senders = [
            pool.submit(send_until_stopped, server.port, name, state) for name in TRAFFIC_KINDS
        ]
        try:
            for period in range(1, PERIOD_COUNT + 1):
                baseline_rss.append(
                    measure_baseline_rss(server, settings.soak_seconds / PERIOD_COUNT)
                )
                table.add_row(f"baseline RSS in period {period}, MB", baseline_rss[-1])
        finally:
            state.stop.set()
        for sender in senders:
            sender.result()
    for name in TRAFFIC_KINDS:
        table.add_row(f"iterations of {name}", state.errors.get(name, state.iteration_counts[name]))
    table.add_row("peak memory, MB", check_limit(CAP_MB, server.get_megabytes("VmHWM")))
    server.close()  # The server may have closed this idle connection.
    expect_equal("the last answer", server.solve(goal="X is 6 * 7")[1], [{"X": 42}])
    steady_rss = baseline_rss[WARM_UP_PERIODS:]
    half = len(steady_rss) // 2
    return statistics.median(steady_rss[half:]) - statistics.median(steady_rss[:half])


def run_suite(settings: Settings, _pattern: str) -> Iterator[Table]:
    title = f"soak: {settings.soak_seconds:g} s under a cap of {CAP_MB} MB"
    table = Table(title, ["resolvent"], label_width=40)
    options: dict[str, int | str] = {
        "store": str(settings.temporary_directory / "soak.db"),
        "max_total_memory_mb": BUDGET_MB,
        # These two limits make memory use reach a steady state during the warm-up.
        "max_cache_mb": max(1, min(64, int(settings.soak_seconds / 10))),
        "cursor_idle_ms": max(5000, int(settings.soak_seconds * 1000 / PERIOD_COUNT)),
    }

    def measure_growth() -> float:
        with start_resolvent(settings, **options) as server:
            return run_soak(settings, server, table)

    growth = try_measure(measure_growth)
    table.add_row(
        "growth of baseline RSS after warm-up, MB",
        growth if isinstance(growth, BenchError) else check_limit(MAX_GROWTH_MB, growth),
    )
    yield table
