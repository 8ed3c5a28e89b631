"""Timing helpers. Errors are returned as values, so one failed benchmark does not end the run."""

import time
from collections.abc import Callable
from typing import TypeVar

from settings import Settings

T = TypeVar("T")


class BenchError(Exception):
    """The reason why a measurement failed."""


Measurement = float | BenchError


def try_measure(measure_once: Callable[[], float]) -> Measurement:
    try:
        return measure_once()
    except BenchError as error:
        return error


def expect_equal(description: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise BenchError(f"{description}: got {actual!r:.100}, expected {expected!r:.100}")


def measure_seconds(action: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = action()
    return time.perf_counter() - start, result


def measure_best_time(settings: Settings, time_once: Callable[[], float]) -> Measurement:
    return try_measure(lambda: min(time_once() for _ in range(settings.run_count)))


def measure_iteration_time(settings: Settings, time_iterations: Callable[[int], float]) -> float:
    """Returns the best seconds per iteration, over runs that last about `settings.seconds`."""
    iteration_count = 1
    while (seconds := time_iterations(iteration_count)) < settings.seconds / 5:
        iteration_count *= 4
    iteration_count = max(1, round(iteration_count * settings.seconds / seconds))
    return (
        min(time_iterations(iteration_count) for _ in range(settings.run_count)) / iteration_count
    )


def compute_percentile(samples: list[float], percent: int) -> float:
    return sorted(samples)[(len(samples) * percent - 1) // 100]
