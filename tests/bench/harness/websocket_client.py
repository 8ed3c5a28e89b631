"""A minimal WebSocket client, and the measurements that use it.

A client library spends more time per frame than the server does, so this client reads bytes in bulk
and parses them after the timer has stopped.
"""

import base64
import json
import os
import socket
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from measure import (
    BenchError,
    compute_percentile,
    expect_equal,
    measure_iteration_time,
    measure_seconds,
    try_measure,
)
from processes import HOST, RUN_TIMEOUT_SECONDS
from report import Table
from server import MAX_LIMITS, Json, start_resolvent
from settings import Settings

PAGE_SIZE = 100000
NEXT_REQUESTS_PER_SECOND = 4000
TEXT_FRAME = 0x81
FINAL_EVENT_MARKERS = (b'"event":"end"', b'"event":"error"')


def parse_events(data: bytearray) -> tuple[list[Json], bool]:
    """Returns the events of the complete frames, and whether `data` ends at a frame boundary."""
    events = []
    offset = 0
    while offset + 2 <= len(data):
        first_byte, size = data[offset : offset + 2]
        size_bytes = {126: 2, 127: 8}.get(size, 0)
        offset += 2 + size_bytes
        size = int.from_bytes(data[offset - size_bytes : offset], "big") if size_bytes else size
        if first_byte == TEXT_FRAME and offset + size <= len(data):
            events.append(json.loads(data[offset : offset + size]))
        offset += size
    return events, offset == len(data)


def make_request_frame(**request: object) -> bytes:
    text = json.dumps({"id": 1, **request}).encode()
    size = [0x80 | len(text)] if len(text) < 126 else [0xFE, *struct.pack("!H", len(text))]
    return bytes([TEXT_FRAME, *size, 0, 0, 0, 0]) + text  # A zero mask is the identity.


class Session:
    def __init__(self, connection: socket.socket, port: int) -> None:
        self._connection = connection
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.sendall(
            f"GET /v1/session HTTP/1.1\r\nHost: {HOST}:{port}\r\nConnection: Upgrade\r\n"
            "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {base64.b64encode(os.urandom(16)).decode()}\r\n\r\n".encode()
        )
        self._read_frames_until((b'"event":"hello"',), after=b"\r\n\r\n")

    def execute_request(self, **request: object) -> tuple[float, list[Json]]:
        """Returns the seconds until the request's final event, and all its events."""
        frame = make_request_frame(**request)
        send_seconds, _ = measure_seconds(lambda: self._connection.sendall(frame))
        read_seconds, events = self._read_frames_until(FINAL_EVENT_MARKERS)
        if error := events[-1].get("error"):
            raise BenchError(f"{error['code']}: {error['message']}")
        return send_seconds + read_seconds, events

    def _read_frames_until(
        self, markers: tuple[bytes, ...], after: bytes = b""
    ) -> tuple[float, list[Json]]:
        data = bytearray()

        def read_until_marker() -> None:
            search_offset = 0
            while all(data.find(marker, search_offset) < 0 for marker in markers):
                search_offset = max(0, len(data) - 32)
                data.extend(self._receive_bytes())

        seconds, _ = measure_seconds(read_until_marker)
        del data[: data.find(after) + len(after)]
        while not (parsed := parse_events(data))[1]:
            data.extend(self._receive_bytes())
        return seconds, parsed[0]

    def _receive_bytes(self) -> bytes:
        if data := self._connection.recv(1 << 16):
            return data
        raise BenchError("the server closed the WebSocket")


@contextmanager
def open_session(settings: Settings) -> Iterator[Session]:
    with start_resolvent(settings) as server:
        try:
            with socket.create_connection((HOST, server.port), RUN_TIMEOUT_SECONDS) as connection:
                yield Session(connection, server.port)
        except OSError as error:
            raise BenchError(repr(error)) from error


def measure_solutions_per_second(settings: Settings) -> float:
    def time_page() -> float:
        goal = f"between(1, {PAGE_SIZE}, X)"
        seconds, events = client.execute_request(
            op="solve", goal=goal, limit=PAGE_SIZE, keep=False, **MAX_LIMITS
        )
        expect_equal("solutions", len(events) - 1, PAGE_SIZE)
        return seconds

    with open_session(settings) as client:
        return PAGE_SIZE / measure_iteration_time(
            settings, lambda count: sum(time_page() for _ in range(count))
        )


def measure_next_microseconds(settings: Settings, percent: int) -> float:
    with open_session(settings) as client:
        client.execute_request(op="solve", goal="between(0, inf, X)", limit=1)
        samples = []
        for number in range(1, 2 + int(settings.seconds * NEXT_REQUESTS_PER_SECOND)):
            seconds, events = client.execute_request(op="next")
            expect_equal("bindings", events[0].get("bindings"), {"X": number})
            samples.append(seconds)
    return compute_percentile(samples, percent) * 1e6


def run_suite(settings: Settings) -> Table:
    table = Table("service: one WebSocket", ["resolvent"])
    table.add_row(
        "solutions per second", try_measure(partial(measure_solutions_per_second, settings))
    )
    for percent in (50, 99):
        table.add_row(
            f"next, p{percent}, us",
            try_measure(partial(measure_next_microseconds, settings, percent)),
        )
    return table
