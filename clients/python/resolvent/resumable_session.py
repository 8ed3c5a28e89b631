"""The session backend: requests and events over a WebSocket that reconnects and resumes."""

import asyncio
import itertools
import threading
from contextlib import suppress
from dataclasses import dataclass, field

from .endpoint import Backoff, Endpoint
from .errors import ConnectionFailedError, OverloadedError, ResolventError, decode_request_error
from .host_predicates import Relation, call_relation
from .websocket_connection import WebSocketConnection
from .wire import Json, parse_reply, serialize_request

_CLOSE_TIMEOUT_SECONDS = 2


@dataclass
class _PendingRequest:
    """The request in flight, and the events received for it."""

    id: int
    has_text_terms: bool
    solutions: list[Json] = field(default_factory=list)
    trace: list[Json] = field(default_factory=list)
    output: list[str] = field(default_factory=list)
    # The exception that the provided function raised in the latest `call`.
    host_error: Exception | None = None

    def discard_events(self) -> None:
        self.solutions, self.trace, self.output = [], [], []
        self.host_error = None


class ResumableSession:
    """Runs one request at a time, and collects its events into a page in the REST format.

    Requests are sent in the order of their ids. The `last_request_id` of a connection's `hello`
    therefore separates the requests that the server has from those that must be sent again.
    """

    is_stateless = False

    def __init__(self, endpoint: Endpoint) -> None:
        self.relations: dict[tuple[str, int], Relation] = {}
        self._endpoint = endpoint
        self._executor = endpoint.runtime.create_executor()
        self._connection: WebSocketConnection | None = None
        self._session_id: str | None = None
        self._last_seq = 0
        # The `hello` of `_connection`, until the events up to its `last_seq` have been read.
        self._hello: Json | None = None
        # A call outlives its request if a disconnect ends that request with `more`.
        self._latest_reply: str | None = None
        self._caller: object = None
        self._is_closed = False
        # Guards the fields below. `release` may be called from any thread, and from a finalizer.
        self._send_lock = threading.RLock()
        self._request_ids = itertools.count(1)
        self._unanswered_requests: dict[int, str] = {}
        # `_connection`, once the lost requests have been sent on it.
        self._ready_connection: WebSocketConnection | None = None

    async def solve(self, fields: Json, has_text_terms: bool) -> Json:
        return await self.send_request({"op": "solve"} | fields, has_text_terms)

    async def next(self, cursor_id: str, fields: Json, has_text_terms: bool) -> Json:
        return await self.send_request({"op": "next", "cursor": cursor_id} | fields, has_text_terms)

    async def step(self, cursor_id: str, fields: Json, has_text_terms: bool) -> Json:
        return await self.send_request({"op": "step", "cursor": cursor_id} | fields, has_text_terms)

    async def inspect(self, cursor_id: str, has_text_terms: bool) -> Json:
        return await self.send_request({"op": "inspect", "cursor": cursor_id}, has_text_terms)

    async def release(self, cursor_id: str) -> None:
        self._submit_request({"op": "close", "cursor": cursor_id})

    async def close(self) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        try:
            if self._connection is not None:
                await self._executor.run(self._end_session(self._connection))
        finally:
            self._executor.close()

    async def _end_session(self, connection: WebSocketConnection) -> None:
        """Sends close code 1000, on a new connection if `connection` was lost."""
        if await connection.close() or self._session_id is None:
            return
        # If this attempt fails too, the session expires on the server.
        with suppress(ResolventError, TimeoutError):
            async with asyncio.timeout(_CLOSE_TIMEOUT_SECONDS):
                await (await self._open_connection()).close()

    async def send_request(self, fields: Json, has_text_terms: bool = False) -> Json:
        if self._caller is self._executor.get_caller():
            raise RuntimeError("a provided function cannot use the session that called it")
        backoff = Backoff(self._endpoint)
        async with self._executor.lock():
            self._caller = self._executor.get_caller()
            try:
                while True:
                    try:
                        return await self._execute_request(fields, has_text_terms)
                    except OverloadedError as error:
                        await backoff.wait_or_raise(error)
            finally:
                self._caller = None

    async def _execute_request(self, fields: Json, has_text_terms: bool) -> Json:
        request = _PendingRequest(self._submit_request(fields), has_text_terms)
        try:
            final_event = await self._wait_for_end(request)
        except BaseException:
            self._forget_request(request.id)
            self._submit_request({"op": "cancel", "target": request.id})
            raise
        if final_event["event"] == "error":
            raise decode_request_error(final_event["error"])
        if final_event["status"] == "halt" and final_event["error"]["code"] == "exception":
            final_event["error"]["cause"] = request.host_error
        return final_event | {
            "solutions": request.solutions,
            "trace": request.trace,
            "output": "".join(request.output),
        }

    def _submit_request(self, fields: Json) -> int:
        """Sends the request now, or as soon as a connection is ready. Returns the request's id."""
        with self._send_lock:
            request_id = next(self._request_ids)
            text = serialize_request({"id": request_id} | fields)
            self._unanswered_requests[request_id] = text
            if self._ready_connection is not None:
                self._ready_connection.enqueue(text)
        return request_id

    def _forget_request(self, request_id: int) -> None:
        with self._send_lock:
            self._unanswered_requests.pop(request_id, None)

    async def _wait_for_end(self, request: _PendingRequest) -> Json:
        """Returns the `end` or `error` event of `request`, reconnecting as needed."""
        backoff = Backoff(self._endpoint)
        while True:
            if self._is_closed:
                raise RuntimeError("the session is closed")
            previous_seq = self._last_seq
            try:
                if self._connection is None or not self._connection.is_open:
                    self._hello = None
                    self._connection = await self._executor.run(self._open_connection())
                return await self._read_events(self._connection, request)
            except (ConnectionFailedError, OverloadedError) as error:
                if self._last_seq != previous_seq:
                    backoff = Backoff(self._endpoint)
                await backoff.wait_or_raise(error)

    async def _open_connection(self) -> WebSocketConnection:
        url = "ws" + self._endpoint.url.removeprefix("http") + "/v1/session"
        if self._session_id is not None:
            url += f"?resume={self._session_id}&after={self._last_seq}"
        return await WebSocketConnection.open(url, self._endpoint.headers)

    async def _read_events(self, connection: WebSocketConnection, request: _PendingRequest) -> Json:
        """Handles events until the final event of `request`, and returns that event."""
        while True:
            # The replayed events come first, because they may complete a request.
            if self._hello is not None and self._last_seq >= self._hello["last_seq"]:
                self._send_lost_requests(connection, self._hello.get("last_request_id", 0), request)
                self._hello = None
            if not connection.frames:
                await self._executor.run(connection.wait_for_frame())
            if not connection.frames:
                raise ConnectionFailedError("the connection was lost")
            event = parse_reply(connection.frames.popleft(), request.has_text_terms)
            if event["event"] == "hello":
                self._session_id, self._hello = event["session"], event
                continue
            self._last_seq = event["seq"]
            if event["id"] is None:  # The server could not parse the id of a request.
                raise decode_request_error(event["error"])
            if event["event"] in ("end", "error"):
                self._forget_request(event["id"])
                if event["id"] == request.id:
                    return event
                if "cursor" in event:  # An abandoned request ended before its `cancel` arrived.
                    self._submit_request({"op": "close", "cursor": event["cursor"]})
            elif event["id"] == request.id:
                await self._handle_event(event, request, connection)

    def _send_lost_requests(
        self, connection: WebSocketConnection, last_request_id: int, request: _PendingRequest
    ) -> None:
        if request.id > last_request_id:
            # After a crash, the server may have forgotten a request that had produced events.
            request.discard_events()
        if self._latest_reply is not None:
            connection.enqueue(self._latest_reply)  # The server ignores a duplicate reply.
        with self._send_lock:
            for request_id, text in list(self._unanswered_requests.items()):
                if request_id > last_request_id:
                    connection.enqueue(text)
            self._ready_connection = connection

    async def _handle_event(
        self, event: Json, request: _PendingRequest, connection: WebSocketConnection
    ) -> None:
        if event["event"] == "solution":
            request.solutions.append(event)
        elif event["event"] == "transition":
            request.trace.append(event)
        elif event["event"] == "output":
            request.output.append(event["text"])
        elif event["event"] == "call":
            relation = self.relations[event["name"], len(event["args"])]
            self._latest_reply, request.host_error = await call_relation(relation, event)
            connection.enqueue(self._latest_reply)
