"""The clients suite: each client library streams solutions, over REST and in a session."""

from collections.abc import Iterator

from measure import BenchError, Measurement, expect_equal
from processes import HOST, Command, run_command
from report import Table
from server import start_resolvent
from settings import BENCH_DIRECTORY, ROOT, Settings

SOLUTION_COUNT = 100_000
# Memory use is constant if ten times as many solutions need no more memory.
LARGE_SOLUTION_COUNT = 10 * SOLUTION_COUNT
GOAL = "between(1, N, X)"

PYTHON_COMMAND: Command = ["/usr/bin/python3", BENCH_DIRECTORY / "clients/stream.py"]
CLIENTS: dict[str, tuple[Command, Command]] = {
    "Python": (PYTHON_COMMAND, []),
    "Python asyncio": (PYTHON_COMMAND, ["asyncio"]),
    "TypeScript": (["node", BENCH_DIRECTORY / "clients/stream.js"], []),
}


def stream_solutions(
    client: str, url: str, transport: str, solution_count: int
) -> tuple[float, float]:
    """Returns the elapsed seconds, and the peak RSS of the client process in megabytes."""
    program, options = CLIENTS[client]
    command: Command = [*program, url, transport, GOAL, str(solution_count), *options]
    words = run_command(command, {"PYTHONPATH": str(ROOT / "clients/python")}).split()
    expect_equal("the sum", words[1], str(solution_count * (solution_count + 1) // 2))
    return float(words[0]), int(words[words.index("VmHWM:") + 1]) / 1024


def measure_client(settings: Settings, client: str, url: str, transport: str) -> list[Measurement]:
    try:
        seconds, peak_megabytes = min(
            stream_solutions(client, url, transport, SOLUTION_COUNT)
            for _ in range(settings.run_count)
        )
        return [
            SOLUTION_COUNT / seconds,
            peak_megabytes,
            stream_solutions(client, url, transport, LARGE_SOLUTION_COUNT)[1],
        ]
    except BenchError as error:
        return [error] * 3


def run_suite(settings: Settings, _pattern: str) -> Iterator[Table]:
    columns = ["solutions/s", "peak MB", f"peak MB for {LARGE_SOLUTION_COUNT:,}"]
    table = Table(f"clients: a loop over {SOLUTION_COUNT:,} solutions", columns)
    with start_resolvent(settings) as server:
        url = f"http://{HOST}:{server.port}"
        for client in CLIENTS:
            for transport in ("rest", "session"):
                table.add_row(
                    f"{client}, {transport}", *measure_client(settings, client, url, transport)
                )
    yield table
