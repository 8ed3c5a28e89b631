"""Starts a resolvent server for a benchmark, and calls its REST API."""

import http.client
import json
import os
import select
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from measure import BenchError, expect_equal, measure_seconds
from processes import HOST, RUN_TIMEOUT_SECONDS, Command, find_free_port, run_server_process
from settings import Settings

Json = dict[str, Any]

SOLVE_PATH = "/v1/solve"
MAX_LIMITS: Json = {"timeout_ms": RUN_TIMEOUT_SECONDS * 1000, "memory_mb": 2048}


class Client:
    """One keep-alive HTTP connection."""

    def __init__(self, port: int) -> None:
        self.port = port
        self._connection = http.client.HTTPConnection(HOST, port, timeout=RUN_TIMEOUT_SECONDS + 5)

    def close(self) -> None:
        self._connection.close()

    def send_request(self, path: str, body: bytes, method: str = "POST") -> None:
        self._connection.request(method, path, body, {"Content-Type": "application/json"})

    def has_reply(self) -> bool:
        return bool(select.select([self._connection.sock], [], [], 0)[0])

    def request_bytes(self, path: str, body: bytes, method: str = "POST") -> tuple[int, bytes]:
        """Returns the status code and the body of the response."""
        try:
            self.send_request(path, body, method)
            response = self._connection.getresponse()
            return response.status, response.read()
        except (OSError, http.client.HTTPException) as error:
            raise BenchError(f"no reply: {error!r}") from error

    def request_json(self, path: str, request: Json, method: str = "POST") -> tuple[float, Json]:
        """Returns the seconds from the first byte sent to the last received, and the reply."""
        body = json.dumps(request).encode()
        seconds, (status, text) = measure_seconds(lambda: self.request_bytes(path, body, method))
        if status >= 300:
            raise BenchError(f"HTTP {status}: {text.decode(errors='replace'):.300}")
        return seconds, json.loads(text)

    def solve(self, **request: Any) -> tuple[float, list[Json]]:
        """Returns the query's seconds and its solutions' bindings. Raises BenchError on a halt."""
        seconds, reply = self.request_json(SOLVE_PATH, request)
        if error := reply.get("error"):
            raise BenchError(f"{error['code']}: {error['message']}")
        return seconds, [solution["bindings"] for solution in reply["solutions"]]

    def time_first_solution(self, **request: Any) -> float:
        """Returns the seconds to the first solution. Raises BenchError if there is none."""
        seconds, solutions = self.solve(limit=1, **request)
        expect_equal("solutions", len(solutions), 1)
        return seconds


class Server(Client):
    def __init__(self, port: int, pid: int) -> None:
        super().__init__(port)
        self._status_path = Path(f"/proc/{pid}/status")

    def get_cpu_seconds(self) -> float:
        """Returns the CPU time of all the server's threads so far."""
        tasks = (self._status_path.parent / "task").glob("*/schedstat")
        return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9

    def get_status_field(self, field: str) -> int:
        """Returns the numeric `field` of /proc/PID/status, such as Threads."""
        fields = dict(line.split(":", 1) for line in self._status_path.read_text().splitlines())
        if field not in fields:
            raise BenchError("the server process has exited")
        return int(fields[field].split()[0])

    def get_megabytes(self, field: str) -> float:
        """`field` is VmRSS for the current resident set size, or VmHWM for its peak."""
        return self.get_status_field(field) / 1024


@contextmanager
def start_resolvent(settings: Settings, **defaults: int | str) -> Iterator[Server]:
    """Starts a server with the options `defaults`; `settings.server_options` override them."""
    port = find_free_port()
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("RESOLVENT_")
    }
    for name, value in [("store", "memory"), *defaults.items()]:
        environment[f"RESOLVENT_{name.upper()}"] = str(value)
    command: Command = [settings.binary_directory / "resolvent", "serve", "--host", HOST]
    command += ["--port", str(port), *settings.server_options]
    with (
        run_server_process(command, port, environment) as pid,
        closing(Server(port, pid)) as server,
    ):
        yield server
