"""The service suite: requests per second under wrk, and WebSocket throughput and latency."""

import json
import math
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import websocket_client
from measure import BenchError, expect_equal, try_measure
from processes import HOST, Command, find_free_port, run_command, run_server_process
from report import Ratio, Table
from server import SOLVE_PATH, Client, Json, start_resolvent
from settings import BENCH_DIRECTORY, Settings, find_programs

BASELINES_DIRECTORY = BENCH_DIRECTORY / "baselines"
CONNECTION_COUNT = 32
# Throughput needs this multiple of --seconds to reach a steady state.
WRK_DURATION_FACTOR = 4


@dataclass(frozen=True)
class SampleQuery:
    """A rule base, with the query and expected answers from its header comment."""

    path: Path
    goal: str
    variable: str
    answers: list[str]

    @staticmethod
    def read_file(path: Path) -> "SampleQuery":
        header = re.search(r"% Sample: (.*) gives (\w+) = (.*), in that order", path.read_text())
        if not header:
            raise BenchError(f"{path.name} has no sample query")
        return SampleQuery(path, header[1], header[2], header[3].split(", "))

    def make_inline_request(self) -> Json:
        return {"theory": self.path.read_text(), "goal": self.goal}

    def check_solutions(self, solutions: list[Json]) -> None:
        expect_equal("answers", [bindings[self.variable] for bindings in solutions], self.answers)

    def check_reply(self, reply: Json) -> None:
        self.check_solutions([solution["bindings"] for solution in reply["solutions"]])


def run_wrk(settings: Settings, script: Path, url: str, *arguments: str | Path) -> float:
    seconds = math.ceil(settings.seconds * WRK_DURATION_FACTOR)
    options = ["--threads=1", f"--connections={CONNECTION_COUNT}", f"--duration={seconds}s"]
    output = run_command(["wrk", *options, "--timeout=30s", "-s", script, url, *arguments])
    if error_line := re.search(r"Non-2xx.*|Socket errors.*", output):
        raise BenchError(error_line[0])
    rate = float(output.partition("Requests/sec:")[2].split()[0])
    if rate == 0:
        raise BenchError("no request was answered")
    return rate


def measure_request_rate(
    settings: Settings, client: Client, path: str, request: Json, check: Callable[[Json], None]
) -> float:
    """wrk checks only the status code, so `check` runs before and after the load."""
    body = settings.temporary_directory / "body.json"
    body.write_text(json.dumps(request))

    def check_answer() -> None:
        with closing(client):  # An idle connection would occupy a baseline server's thread.
            check(client.request_json(path, request)[1])

    check_answer()
    url = f"http://{HOST}:{client.port}{path}"
    script = BASELINES_DIRECTORY / "post.lua"
    rate = max(run_wrk(settings, script, url, body) for _ in range(settings.run_count))
    check_answer()
    return rate


@contextmanager
def start_baseline(command: Command) -> Iterator[Client]:
    """Starts a baseline server. The port is appended to `command`."""
    port = find_free_port()
    with run_server_process([*command, str(port)], port):
        yield Client(port)


def measure_resolvent(settings: Settings, sample: SampleQuery) -> float:
    with start_resolvent(settings) as server:
        return measure_request_rate(
            settings, server, SOLVE_PATH, sample.make_inline_request(), sample.check_reply
        )


def measure_pengines(settings: Settings, sample: SampleQuery) -> float:
    request = {"src_text": sample.path.read_text(), "ask": sample.goal}

    def check_solutions(reply: Json) -> None:
        sample.check_solutions(reply["answer"]["data"]["data"])

    with start_baseline(["swipl", "-O", BASELINES_DIRECTORY / "pengines_server.pl"]) as client:
        options = {"format": "json", "chunk": 100, "destroy": True}
        return measure_request_rate(
            settings, client, "/pengine/create", request | options, check_solutions
        )


def measure_swipl_handler(settings: Settings, sample: SampleQuery) -> float:
    with start_baseline(
        ["swipl", "-O", BASELINES_DIRECTORY / "json_handler.pl", "--", sample.path]
    ) as client:
        return measure_request_rate(
            settings, client, SOLVE_PATH, {"goal": sample.goal}, sample.check_reply
        )


def measure_echo(settings: Settings, sample: SampleQuery) -> float:
    request = sample.make_inline_request()
    with start_baseline([settings.binary_directory / "bench_echo"]) as client:
        return measure_request_rate(
            settings, client, "/", request, lambda reply: expect_equal("echo", reply, request)
        )


def run_suite(settings: Settings, pattern: str) -> Iterator[Table]:
    systems = {"resolvent": measure_resolvent}
    if settings.includes_baselines:
        systems |= {
            "Pengines": measure_pengines,
            "swipl handler": measure_swipl_handler,
            "echo": measure_echo,
        }
    ratios = [Ratio(f"x {name}", "resolvent", name) for name in list(systems)[1:]]
    title = "service: requests per second, theory sent in each (preloaded in the swipl handler)"
    table = Table(title, list(systems), ratios)
    for program in find_programs("service", pattern):
        sample = SampleQuery.read_file(program)
        table.add_row(
            program.stem,
            *(try_measure(partial(system, settings, sample)) for system in systems.values()),
        )
    yield table
    if pattern == "*":
        yield websocket_client.run_suite(settings)
