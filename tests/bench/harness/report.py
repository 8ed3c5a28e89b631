"""Markdown tables, printed one row at a time."""

import os
import platform
import re
import statistics
from dataclasses import dataclass
from pathlib import Path

from measure import BenchError, Measurement
from processes import run_command
from settings import Settings

LABEL_WIDTH = 28
CELL_WIDTH = 10


@dataclass(frozen=True)
class Ratio:
    """A column that divides one measured column by another."""

    heading: str
    numerator: str
    denominator: str


def format_measurement(measurement: Measurement | None) -> str:
    """Formats an int as an exact count, and a float with zero to three decimal places."""
    if measurement is None:
        return "-"
    if isinstance(measurement, BenchError):
        return "error"
    if isinstance(measurement, int):
        return f"{measurement:,}"
    decimals = (
        0 if measurement >= 1000 else 1 if measurement >= 100 else 2 if measurement >= 1 else 3
    )
    return f"{measurement:,.{decimals}f}"


class Table:
    def __init__(
        self,
        title: str,
        columns: list[str],
        ratios: list[Ratio] | None = None,
        scale: float = 1,
        label_width: int = LABEL_WIDTH,
    ) -> None:
        """Measurements are multiplied by `scale`. A ratio of an absent column is omitted."""
        self._columns = columns
        self._scale = scale
        self._ratios: dict[Ratio, list[float]] = {
            ratio: []
            for ratio in ratios or []
            if {ratio.numerator, ratio.denominator} <= {*columns}
        }
        self._errors: list[str] = []
        self._row_count = 0
        headings = columns + [ratio.heading for ratio in self._ratios]
        self._label_width = label_width
        self._widths = [max(CELL_WIDTH, len(heading)) for heading in headings]
        print(f"\n## {title}\n")
        self._print_row("", headings)
        self._print_row("-" * label_width, ["-" * (width - 1) + ":" for width in self._widths])

    def add_row(self, label: str, *measurements: Measurement) -> None:
        """Prints a row, given one measurement for each of `columns`."""
        row = dict(zip(self._columns, measurements, strict=True))
        cells = []
        for column, measurement in row.items():
            if isinstance(measurement, BenchError):
                self._errors.append(f"{label}, {column}: {measurement}")
            cells.append(
                format_measurement(
                    measurement
                    if isinstance(measurement, BenchError)
                    else measurement * self._scale
                )
            )
        for ratio, values in self._ratios.items():
            numerator, denominator = row[ratio.numerator], row[ratio.denominator]
            if isinstance(numerator, BenchError) or isinstance(denominator, BenchError):
                cells.append(format_measurement(None))
            else:
                values.append(numerator / denominator)
                cells.append(format_measurement(values[-1]))
        self._row_count += 1
        self._print_row(label, cells)

    def print_summary(self) -> int:
        """Prints the geometric means and the errors, and returns the number of errors."""
        if self._ratios and self._row_count > 1:
            means = [self._format_mean(values) for values in self._ratios.values()]
            self._print_row("geometric mean", [""] * len(self._columns) + means)
        if self._errors:
            print("", *(f"- error in {error}" for error in self._errors), sep="\n", flush=True)
        return len(self._errors)

    def _format_mean(self, values: list[float]) -> str:
        if not values:
            return format_measurement(None)
        mean = format_measurement(statistics.geometric_mean(values))
        return (
            mean
            if len(values) == self._row_count
            else f"{mean} ({len(values)} of {self._row_count})"
        )

    def _print_row(self, label: str, cells: list[str]) -> None:
        padded = [cell.rjust(width) for cell, width in zip(cells, self._widths, strict=True)]
        print("|", " | ".join([label.ljust(self._label_width), *padded]), "|", flush=True)


def describe_machine(settings: Settings) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    lines = [
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} CPUs, "
        f"load average {os.getloadavg()[0]:.2f}",
        " ".join(["resolvent serve", *settings.server_options]) + f"; best of {settings.run_count}",
    ]
    if settings.includes_baselines:
        lines += [
            run_command([baseline, "--version"]).splitlines()[0] for baseline in ("swipl", "gplc")
        ]
    return "\n".join(lines)
