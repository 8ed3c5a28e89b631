"""Blocking and asyncio implementations of I/O.

The client's logic is written once, as coroutines that wait only through a Runtime. With
AsyncRuntime they are ordinary coroutines. With BlockingRuntime each wait blocks the thread, so they
never suspend, and `run_blocking` executes them on the calling thread without an event loop.
"""

import asyncio
import socket
import threading
import time
from collections.abc import AsyncIterator, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, Protocol, TypeVar

import httpx

T = TypeVar("T")


def run_blocking(coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as stop:
        result: T = stop.value
        return result
    coroutine.close()
    raise RuntimeError("a coroutine suspended under BlockingRuntime")


class SessionExecutor(Protocol):
    """Provides the event loop for one session's socket, and serializes the session's callers."""

    async def run(self, coroutine: Coroutine[Any, Any, T]) -> T:
        """Runs `coroutine` on the event loop."""

    def lock(self) -> AbstractAsyncContextManager[None]: ...

    def get_caller(self) -> object: ...

    def close(self) -> None: ...


class Runtime(Protocol):
    async def send_request(self, request: httpx.Request) -> httpx.Response: ...

    async def sleep(self, seconds: float) -> None: ...

    def create_executor(self) -> SessionExecutor: ...

    async def close(self) -> None: ...


class AsyncSessionExecutor:
    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    async def run(self, coroutine: Coroutine[Any, Any, T]) -> T:
        return await coroutine

    def lock(self) -> AbstractAsyncContextManager[None]:
        return self._lock

    def get_caller(self) -> object:
        return asyncio.current_task()

    def close(self) -> None:
        pass


class AsyncRuntime:
    def __init__(self, bypass_proxy: bool) -> None:
        # With an explicit transport, httpx ignores the proxy variables but reads SSL_CERT_FILE.
        transport = httpx.AsyncHTTPTransport() if bypass_proxy else None
        self._http_client = httpx.AsyncClient(transport=transport)

    async def send_request(self, request: httpx.Request) -> httpx.Response:
        return await self._http_client.send(request)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    def create_executor(self) -> SessionExecutor:
        return AsyncSessionExecutor()

    async def close(self) -> None:
        await self._http_client.aclose()


class BlockingSessionExecutor:
    """Runs the event loop on a background thread, which answers pings between calls."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._loop = asyncio.new_event_loop()
        self._close_requested = asyncio.Event()
        self._thread = threading.Thread(target=self._run_event_loop, name="resolvent", daemon=True)
        self._thread.start()

    def _run_event_loop(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._close_requested.wait())

    async def run(self, coroutine: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(coroutine, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()

    @asynccontextmanager
    async def lock(self) -> AsyncIterator[None]:
        with self._lock:
            yield

    def get_caller(self) -> object:
        return threading.current_thread()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._close_requested.set)
        self._thread.join()


def _set_tcp_nodelay(event: str, info: dict[str, Any]) -> None:
    """Under httpx 0.23, Nagle's algorithm otherwise delays each request body by 40 ms."""
    if event == "connection.connect_tcp.complete":
        connection = info["return_value"].get_extra_info("socket")
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


class BlockingRuntime:
    def __init__(self, bypass_proxy: bool) -> None:
        self._http_client = httpx.Client(transport=httpx.HTTPTransport() if bypass_proxy else None)

    async def send_request(self, request: httpx.Request) -> httpx.Response:
        request.extensions = {**request.extensions, "trace": _set_tcp_nodelay}
        return self._http_client.send(request)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def create_executor(self) -> SessionExecutor:
        return BlockingSessionExecutor()

    async def close(self) -> None:
        self._http_client.close()
