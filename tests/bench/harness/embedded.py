"""The embedded suite: the engine as a C++ library, and in-memory snapshots."""

from collections import defaultdict
from collections.abc import Iterator

from processes import Command, run_command
from report import Table
from settings import Settings

TABLES = {
    "small": ("embedded: a small query", ["resolvent"]),
    "changes": ("embedded: change records of a large session", ["bytes", "median, us"]),
    "large": ("embedded: snapshots of large states", ["MB", "saved, MB/s", "restored, MB/s"]),
}


def run_suite(settings: Settings, _pattern: str) -> Iterator[Table]:
    command: Command = [
        settings.binary_directory / "bench_embedded",
        str(settings.seconds),
        str(settings.run_count),
    ]
    rows: dict[str, dict[str, list[float]]] = {name: defaultdict(list) for name in TABLES}
    for line in run_command(command).splitlines():
        name, label, text = line.split("|")
        rows[name][label].append(int(text) if label.endswith("bytes") else float(text))
    for name, (title, columns) in TABLES.items():
        table = Table(title, columns, label_width=30)
        for label, measurements in rows[name].items():
            table.add_row(label, *measurements)
        yield table
