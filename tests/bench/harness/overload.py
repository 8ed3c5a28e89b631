"""The overload suite: throughput at ten times the server's capacity, and the recovery time."""

import json
import resource
import selectors
import socket
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field

from measure import BenchError, Measurement, expect_equal
from processes import HOST
from report import Table
from server import SOLVE_PATH, Json, Server, start_resolvent
from settings import Settings

# Keeps the result small enough to be a plain JSON number.
MODULUS = 1_000_003
THEORY = "sum(0, S, S) :- !.  sum(N, A, S) :- B is A + N, M is N - 1, sum(M, B, S)."
QUERY_MILLISECONDS = (10, 200)
OVERLOAD_FACTOR = 10
MIN_THROUGHPUT_FRACTION = 0.8
PEAK_CONNECTIONS = 8
RETRYING_CONNECTIONS = 1000
# Throughput under overload needs this multiple of --seconds to reach a steady state.
DURATION_FACTOR = 20
COLUMNS = [
    "peak /s",
    "offered /s",
    "served /s",
    "503 /s",
    "% of peak",
    "% by CPU time",
    "recovery ms",
]


@dataclass
class ResponseCounts:
    served_count: int = 0
    rejected_count: int = 0
    cpu_seconds: float = 0

    def get_efficiency(self) -> float:
        """Returns queries per CPU second, which does not depend on the machine's other load."""
        return self.served_count / self.cpu_seconds


@dataclass
class LoadGenerator:
    """Sends one query on many connections, using little CPU time itself."""

    server: Server
    query: Json
    expected_bindings: Json
    counts: ResponseCounts = field(default_factory=ResponseCounts)
    _idle_connections: list[socket.socket] = field(default_factory=list)
    _selector: selectors.BaseSelector = field(default_factory=selectors.DefaultSelector)

    def __post_init__(self) -> None:
        body = json.dumps(self.query)
        header = (
            f"POST {SOLVE_PATH} HTTP/1.1\r\nHost: {HOST}\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        self._request = (header + body).encode()
        self._connections: list[socket.socket] = []

    def close(self) -> None:
        for connection in self._connections:
            connection.close()
        self._selector.close()

    def count_in_flight(self) -> int:
        return len(self._connections) - len(self._idle_connections)

    def send_request(self) -> None:
        if not self._idle_connections:
            self._idle_connections.append(socket.create_connection((HOST, self.server.port)))
            self._connections.append(self._idle_connections[-1])
            self._selector.register(
                self._idle_connections[-1], selectors.EVENT_READ, self._idle_connections[-1]
            )
        self._idle_connections.pop().sendall(self._request)

    def receive_responses(self, timeout_seconds: float) -> None:
        for key, _ in self._selector.select(timeout_seconds):
            # A response of this size is sent in one write, and so arrives in one read.
            header, _, body = key.data.recv(4096).partition(b"\r\n\r\n")
            self._idle_connections.append(key.data)
            if header.startswith(b"HTTP/1.1 503") and b"\r\nRetry-After: " in header:
                self.counts.rejected_count += 1
            elif not header.startswith(b"HTTP/1.1 200"):
                raise BenchError(f"neither 200 nor 503: {header!r:.100}")
            elif (reply := json.loads(body))["status"] != "halt":
                expect_equal(
                    "the answer", reply["solutions"], [{"bindings": self.expected_bindings}]
                )
                self.counts.served_count += 1

    def generate_load(
        self, seconds: float, rate: float = 0, connections: int = 0
    ) -> ResponseCounts:
        """Sends `rate` requests per second (open loop), or keeps `connections` in flight."""
        self.counts = ResponseCounts()
        initial_cpu_seconds = self.server.get_cpu_seconds()
        start = time.monotonic()
        sent = 0
        while (elapsed := time.monotonic() - start) < seconds:
            for _ in range(max(int(elapsed * rate) - sent, connections - self.count_in_flight())):
                self.send_request()
                sent += 1
            time.sleep(0.002)
            self.receive_responses(0)
        self.counts.cpu_seconds = self.server.get_cpu_seconds() - initial_cpu_seconds
        return self.counts


def create_load_generator(server: Server, milliseconds: int) -> LoadGenerator:
    def make_query(steps: int) -> Json:
        return {"theory": THEORY, "goal": f"sum({steps}, 0, _Sum), S is _Sum mod {MODULUS}"}

    calibration_steps = 10_000_000
    seconds = min(server.time_first_solution(**make_query(calibration_steps)) for _ in range(3))
    steps = int(calibration_steps * milliseconds / 1000 / seconds)
    return LoadGenerator(server, make_query(steps), {"S": steps * (steps + 1) // 2 % MODULUS})


def measure_recovery_milliseconds(server: Server, query: Json) -> float:
    """Returns the time from the end of the load until the server accepts `query` again."""
    start = time.monotonic()
    while True:
        sent = time.monotonic()
        if server.request_bytes(SOLVE_PATH, json.dumps(query).encode())[0] == 200:
            return (sent - start) * 1000
        server.close()  # The server delays a connection that retries immediately.
        if sent - start > 10:
            raise BenchError("the server still rejects queries 10 s after the load ended")
        time.sleep(0.005)


def measure_overload(
    settings: Settings, milliseconds: int, retries_immediately: bool
) -> list[Measurement]:
    seconds = settings.seconds * DURATION_FACTOR
    with (
        start_resolvent(settings) as server,
        closing(create_load_generator(server, milliseconds)) as load,
    ):
        peak_counts = load.generate_load(seconds, connections=PEAK_CONNECTIONS)
        if peak_counts.served_count == 0:
            raise BenchError("no query was served")
        peak_rate = peak_counts.served_count / seconds
        rate, connections = (
            (0, RETRYING_CONNECTIONS) if retries_immediately else (OVERLOAD_FACTOR * peak_rate, 0)
        )
        # Warm-up run: the requests admitted before load shedding starts would inflate the served
        # rate.
        load.generate_load(seconds, rate, connections)
        counts = load.generate_load(seconds, rate, connections)
        recovery = measure_recovery_milliseconds(server, load.query)
    served_rate, rejected_rate = counts.served_count / seconds, counts.rejected_count / seconds
    percent_of_peak: Measurement = 100 * served_rate / peak_rate
    if served_rate < MIN_THROUGHPUT_FRACTION * peak_rate or rejected_rate == 0:
        percent_of_peak = BenchError(
            f"{served_rate:.0f} of {peak_rate:.0f} queries/s served, {rejected_rate:.0f} rejected"
        )
    efficiency = 100 * counts.get_efficiency() / peak_counts.get_efficiency()
    return [
        peak_rate,
        rate or served_rate + rejected_rate,
        served_rate,
        rejected_rate,
        percent_of_peak,
        efficiency,
        recovery,
    ]


def run_suite(settings: Settings, _pattern: str) -> Iterator[Table]:
    max_open_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (max_open_files, max_open_files))
    table = Table("overload: one run each", COLUMNS, label_width=50)
    rows = [
        (f"{ms} ms queries at {OVERLOAD_FACTOR} times the peak", ms, False)
        for ms in QUERY_MILLISECONDS
    ]
    rows.append((f"10 ms queries, {RETRYING_CONNECTIONS} clients retrying immediately", 10, True))
    for label, milliseconds, retries_immediately in rows:
        try:
            measurements = measure_overload(settings, milliseconds, retries_immediately)
        except (BenchError, OSError) as error:
            measurements = [BenchError(error)] * len(COLUMNS)
        table.add_row(label, *measurements)
    yield table
