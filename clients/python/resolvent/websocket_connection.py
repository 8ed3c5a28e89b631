"""One WebSocket connection. Its coroutines must run on an asyncio event loop."""

import asyncio
from collections import deque
from contextlib import suppress
from typing import Any

import websockets
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.version import version as websockets_version

from .endpoint import is_loopback
from .errors import (
    ConnectionFailedError,
    CursorGoneError,
    ForbiddenError,
    OverloadedError,
    ResolventError,
    UnauthorizedError,
)

_NORMAL_CLOSURE = 1000

_LIBRARY_VERSION = int(websockets_version.split(".")[0])
# In websockets 14, `connect` is a new implementation with a different parameter name.
_HEADERS_PARAMETER = "additional_headers" if _LIBRARY_VERSION >= 14 else "extra_headers"

# Maps the HTTP status of a rejected handshake to an error. websockets 13 and earlier do not expose
# the response body.
_HANDSHAKE_ERRORS: dict[int | None, tuple[type[ResolventError], str]] = {
    401: (UnauthorizedError, "the bearer token is missing or invalid"),
    403: (ForbiddenError, "the Host header is not allowed by a server that has no token"),
    410: (CursorGoneError, "the connection was lost, and the server cannot resume the session"),
    503: (OverloadedError, "the server is not accepting new sessions"),
}


class WebSocketConnection:
    def __init__(self, socket: Any) -> None:
        # `frames` and `is_open` may be accessed from any thread.
        self.frames: deque[str] = deque()
        self.is_open = True
        self._socket = socket
        self._loop = asyncio.get_running_loop()
        self._state_changed = asyncio.Event()
        self._outgoing_frames: asyncio.Queue[str] = asyncio.Queue()
        self._writer_task = asyncio.create_task(self._write_frames())
        self._reader_task = asyncio.create_task(self._read_frames())

    @classmethod
    async def open(cls, url: str, headers: dict[str, str]) -> "WebSocketConnection":
        library: Any = websockets
        options = {_HEADERS_PARAMETER: headers, "max_size": None, "compression": None}
        if _LIBRARY_VERSION >= 15 and is_loopback(url):  # Earlier versions never use a proxy.
            options["proxy"] = None
        try:
            return cls(await library.connect(url, **options))
        except (OSError, EOFError, WebSocketException) as cause:
            status = getattr(getattr(cause, "response", cause), "status_code", None)
            error_type, message = _HANDSHAKE_ERRORS.get(
                status, (ConnectionFailedError, f"cannot open a session: {cause!r}")
            )
            raise error_type(message) from None

    def enqueue(self, text: str) -> None:
        """Queues `text` for sending; it is lost if the connection fails first. Thread-safe."""
        if self.is_open:
            self._loop.call_soon_threadsafe(self._outgoing_frames.put_nowait, text)

    async def wait_for_frame(self) -> None:
        """Waits until `frames` is not empty or the connection is closed."""
        while self.is_open and not self.frames:
            self._state_changed.clear()
            await self._state_changed.wait()

    async def close(self) -> bool:
        """Sends close code 1000, which ends the session. Returns whether that was confirmed."""
        with suppress(ConnectionClosed):
            await self._socket.close(_NORMAL_CLOSURE)
        await self._reader_task
        return bool(self._socket.close_code == _NORMAL_CLOSURE)

    async def _write_frames(self) -> None:
        with suppress(ConnectionClosed):
            while True:
                await self._socket.send(await self._outgoing_frames.get())

    async def _read_frames(self) -> None:
        try:
            with suppress(ConnectionClosed):
                async for frame in self._socket:
                    self.frames.append(frame)
                    self._state_changed.set()
        finally:
            self.is_open = False
            self._state_changed.set()
            self._writer_task.cancel()
