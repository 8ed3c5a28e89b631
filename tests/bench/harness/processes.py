"""Child processes: commands that run to completion, and servers on loopback."""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from measure import BenchError

HOST = "127.0.0.1"
RUN_TIMEOUT_SECONDS = 300
START_TIMEOUT_SECONDS = 30

Command = list[str | Path]


def summarize_output(output: str) -> str:
    return " ".join(output.split())[:300]


def run_command(command: Command, environment: dict[str, str] | None = None) -> str:
    """Returns the combined stdout and stderr of `command`. Raises BenchError if it fails."""
    try:
        result = subprocess.run(
            command,
            env=os.environ | (environment or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=RUN_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BenchError(str(error)) from error
    if result.returncode != 0:
        raise BenchError(f"exit status {result.returncode}: {summarize_output(result.stdout)}")
    return result.stdout


def find_free_port() -> int:
    with socket.create_server((HOST, 0)) as probe_socket:
        return int(probe_socket.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe_socket:
        return probe_socket.connect_ex((HOST, port)) == 0


@contextmanager
def run_server_process(
    command: Command, port: int, environment: dict[str, str] | None = None
) -> Iterator[int]:
    """Starts `command`, yields its process id once `port` is open, and kills it on exit."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            process = subprocess.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        except OSError as error:
            raise BenchError(str(error)) from error
        try:
            deadline = time.monotonic() + START_TIMEOUT_SECONDS
            while not is_listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise BenchError(f"{command[0]} did not start: {summarize_output(log.read())}")
                time.sleep(0.02)
            yield process.pid
        finally:
            process.kill()
            process.wait()
