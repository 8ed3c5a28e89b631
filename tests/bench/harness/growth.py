"""The growth suite: the CPU time of each shape at one size, and at ten times that size.

A program lists its shapes as shape(Name, Size), and runs one with run_shape(Name, Size).
"""

import resource
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from measure import BenchError, Measurement, measure_iteration_time, try_measure
from processes import run_command
from report import Table
from settings import Settings, find_programs

SIZE_FACTOR = 10
MAX_COST_RATIO = 15


def run_goal(settings: Settings, program: Path, goal: str) -> str:
    return run_command(
        [settings.binary_directory / "resolvent", "query", program, "--quiet", "--goal", goal]
    )


def get_child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_shape(settings: Settings, program: Path, name: str, size: int) -> float:
    """The CPU seconds of one run, without the start-up of the process."""

    def measure_runs(count: int) -> float:
        start = get_child_cpu_seconds()
        run_goal(settings, program, f"forall(between(1, {count}, _), run_shape({name}, {size}))")
        return get_child_cpu_seconds() - start

    startup_seconds = min(measure_runs(0) for _ in range(settings.run_count))
    return measure_iteration_time(settings, lambda count: measure_runs(count) - startup_seconds)


def to_milliseconds(seconds: Measurement) -> Measurement:
    return seconds if isinstance(seconds, BenchError) else 1000 * seconds


def check_ratio(small: Measurement, large: Measurement) -> Measurement:
    if isinstance(small, BenchError) or isinstance(large, BenchError):
        return BenchError("a measurement failed")
    ratio = large / small
    if ratio > MAX_COST_RATIO:
        return BenchError(f"the cost ratio is {ratio:.1f}, above the limit of {MAX_COST_RATIO}")
    return ratio


def run_suite(settings: Settings, pattern: str) -> Iterator[Table]:
    for program in find_programs("growth", pattern):
        columns = ["ms at size", f"ms at {SIZE_FACTOR} x size", "ratio"]
        table = Table(f"growth/{program.stem}: CPU time", columns, label_width=32)
        shapes = run_goal(settings, program, 'forall(shape(_N, _S), format("~q ~d~n", [_N, _S]))')
        for name, size in (line.split() for line in shapes.splitlines()):
            small, large = (
                try_measure(partial(measure_shape, settings, program, name, int(size) * factor))
                for factor in (1, SIZE_FACTOR)
            )
            ratio = check_ratio(small, large)
            label = f"{name}, {int(size):,}"
            table.add_row(label, to_milliseconds(small), to_milliseconds(large), ratio)
        yield table
