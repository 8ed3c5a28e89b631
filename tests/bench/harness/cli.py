"""The cli suite: the time from process start to exit."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from load import make_edge_theory
from measure import BenchError, expect_equal, measure_iteration_time, try_measure
from programs import BENCH_LOOP_THEORY
from report import Ratio, Table
from settings import BENCH_DIRECTORY, Settings

FACT_COUNT = 200000
EXPECTED_OUTPUT = "proved"


def time_iterations(command: list[str], output: Path, iteration_count: int) -> float:
    """Uses posix_spawn, because the subprocess module's overhead is as large as a small query."""
    executable = shutil.which(command[0])
    if executable is None:
        raise BenchError(f"{command[0]} is not on PATH")
    environment = {"LANG": "C.UTF-8"}
    with Path(os.devnull).open() as source, output.open("w") as sink:
        streams = [(os.POSIX_SPAWN_DUP2, file.fileno(), n) for n, file in enumerate([source, sink])]
        start = time.perf_counter()
        for _ in range(iteration_count):
            child = os.posix_spawn(executable, command, environment, file_actions=streams)
            expect_equal("exit status", os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), 0)
        seconds = time.perf_counter() - start
    expect_equal("output", output.read_text(), f"{EXPECTED_OUTPUT}\n" * iteration_count)
    return seconds


def run_suite(settings: Settings, _pattern: str) -> Iterator[Table]:
    resolvent = str(settings.binary_directory / "resolvent")
    systems: dict[str, Callable[[str, str], list[str]]] = {
        "resolvent": lambda file, goal: [resolvent, "query", file, "--quiet", "--goal", goal]
    }
    if settings.includes_baselines:
        swipl = ["swipl", "-f", "none", "-t", "halt"]
        systems["swipl"] = lambda file, goal: [*swipl, "-g", goal, file]
    workloads = [
        ("start-up: one fact", "p(1).\n", "p(1)"),
        ("a small file", (BENCH_DIRECTORY / "service/family.pl").read_text(), "ancestor(ada, gus)"),
        ("400 lines of rules, loaded", (BENCH_DIRECTORY / "service/access.pl").read_text(), "true"),
        (
            "nrev, 20 iterations",
            (BENCH_DIRECTORY / "core/nrev.pl").read_text() + BENCH_LOOP_THEORY,
            "bench_loop(20)",
        ),
        (f"{FACT_COUNT:,} facts", make_edge_theory(FACT_COUNT), f"edge({FACT_COUNT - 1}, _, _)"),
    ]
    ratios = [Ratio("x swipl", "swipl", "resolvent")]
    table = Table("cli: milliseconds from start to exit", list(systems), ratios, scale=1000)
    source, output = (
        settings.temporary_directory / "program.pl",
        settings.temporary_directory / "output",
    )
    for label, text, goal in workloads:
        source.write_text(text)
        commands = [
            system(str(source), f"{goal}, writeln({EXPECTED_OUTPUT})")
            for system in systems.values()
        ]
        timers = [partial(time_iterations, command, output) for command in commands]
        table.add_row(
            label,
            *(try_measure(partial(measure_iteration_time, settings, timer)) for timer in timers),
        )
    yield table
