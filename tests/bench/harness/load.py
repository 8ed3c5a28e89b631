"""The load suite: the time from a large theory's text to the first solution."""

from collections.abc import Iterator
from pathlib import Path

from measure import measure_best_time
from programs import time_swipl_goal
from report import Ratio, Table
from server import MAX_LIMITS, start_resolvent
from settings import Settings

FACT_COUNT = 1000000
GOAL = f"edge({FACT_COUNT - 1}, _, _)"


def make_edge_row(index: int) -> list[int | str]:
    return [index, f"n{index * 7919 % 50021}", index % 100]


def make_edge_theory(fact_count: int) -> str:
    return "".join(
        "edge({}, {}, {}).\n".format(*make_edge_row(index)) for index in range(fact_count)
    )


def measure_resolvent(settings: Settings, theory: str) -> float:
    # A new server has an empty theory cache. The text exceeds the default --max-request-bytes.
    with start_resolvent(settings, max_request_bytes=2 * len(theory)) as server:
        return server.time_first_solution(theory=theory, goal=GOAL, **MAX_LIMITS)


def measure_swipl(source: Path) -> float:
    return time_swipl_goal(f"consult('{source}'), {GOAL}")


def run_suite(settings: Settings, _pattern: str) -> Iterator[Table]:
    theory = make_edge_theory(FACT_COUNT)
    source = settings.temporary_directory / "facts.pl"
    source.write_text(theory)
    systems = {"resolvent": lambda: measure_resolvent(settings, theory)}
    if settings.includes_baselines:
        systems["swipl -O"] = lambda: measure_swipl(source)
    table = Table("load: seconds", list(systems), [Ratio("x swipl -O", "swipl -O", "resolvent")])
    label = f"{FACT_COUNT:,} facts, {len(theory) / 1e6:.0f} MB"
    table.add_row(label, *(measure_best_time(settings, system) for system in systems.values()))
    yield table
