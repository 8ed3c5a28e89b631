"""Cursors: one execution of a query, advanced by one request at a time."""

from dataclasses import dataclass
from typing import Protocol

from .errors import HaltError, decode_halt_error
from .results import Solution, build_dataclass, decode_solution
from .sync_wrapper import AsyncCloseable, SyncWrapper, make_blocking
from .terms import Term
from .tracing import Inspection, Transition, decode_inspection
from .wire import Json


class Backend(Protocol):
    """`has_text_terms` is true if the query was started with terms="text"."""

    is_stateless: bool

    async def solve(self, fields: Json, has_text_terms: bool) -> Json: ...

    async def next(self, cursor_id: str, fields: Json, has_text_terms: bool) -> Json: ...

    async def step(self, cursor_id: str, fields: Json, has_text_terms: bool) -> Json: ...

    async def inspect(self, cursor_id: str, has_text_terms: bool) -> Json: ...

    async def release(self, cursor_id: str) -> None: ...


@dataclass(frozen=True)
class Page:
    """The result of one request. A page without solutions is not necessarily the last page."""

    solutions: list[Solution]
    transitions: list[Transition]


class QueryMetadata:
    """The output, warnings, effects, errors and trace of the query's latest execution."""

    def __init__(self) -> None:
        self._clear()

    @property
    def output(self) -> str:
        return "".join(self._output)

    def _clear(self) -> None:
        self._output: list[str] = []
        self.warnings: list[str] = []
        self.version: int | None = None
        self.effects: list[Term] = []
        self.errors: list[HaltError] = []
        self.trace: list[Transition] = []
        self.trace_truncated = False

    def _add_page(self, reply: Json, transitions: list[Transition], trace_limit: int) -> None:
        if reply["output"]:
            self._output.append(reply["output"])
        self.warnings += reply["warnings"]
        self.version = reply.get("version")
        self.effects += reply.get("effects", ())
        self.errors += map(decode_halt_error, reply.get("errors", ()))
        # The server applies `trace` to each page. Appending after a truncated page would leave a
        # gap.
        if not self.trace_truncated:
            remaining_count = trace_limit - len(self.trace)
            self.trace += transitions[:remaining_count]
            self.trace_truncated = len(transitions) > remaining_count or "trace_truncated" in reply


class AsyncCursor(AsyncCloseable):
    """Starts the query on the first call. Calls must not overlap.

    `next`, `step` and `inspect` return None after the query has ended. If a halt ends a non-empty
    page, the page is returned and the following call raises the HaltError.
    """

    def __init__(self, backend: Backend, fields: Json, metadata: QueryMetadata) -> None:
        self._backend = backend
        self._fields = fields
        self._has_text_terms: bool = fields["terms"] == "text"
        self._metadata = metadata
        self._cursor_id: str | None = None
        self._has_ended = False
        self._halt_error: HaltError | None = None

    async def next(self, limit: int = 1) -> Page | None:
        """Fetches up to `limit` more solutions."""
        if self._check_ended():
            return None
        if self._cursor_id is None:
            return await self._start(limit)
        return self._process_reply(
            await self._backend.next(
                self._cursor_id, self._add_timeout(limit=limit), self._has_text_terms
            )
        )

    async def step(self, steps: int = 1) -> Page | None:
        """Executes up to `steps` more transitions. Requires a session and the option `trace`."""
        if (cursor_id := await self._ensure_started()) is None:
            return None
        return self._process_reply(
            await self._backend.step(
                cursor_id, self._add_timeout(steps=steps), self._has_text_terms
            )
        )

    async def inspect(self) -> Inspection | None:
        if self._has_ended or (cursor_id := await self._ensure_started()) is None:
            return None
        return decode_inspection(await self._backend.inspect(cursor_id, self._has_text_terms))

    async def close(self) -> None:
        """Releases the query on the server."""
        cursor_id, self._cursor_id = self._cursor_id, None
        self._has_ended, self._halt_error = True, None
        if cursor_id is not None:
            await self._backend.release(cursor_id)

    def _check_ended(self) -> bool:
        if self._halt_error is not None:
            raise self._halt_error
        return self._has_ended

    def _add_timeout(self, **fields: int) -> Json:
        return {"timeout_ms": self._fields["timeout_ms"], **fields}

    async def _ensure_started(self) -> str | None:
        if self._cursor_id is None and not self._has_ended:
            await self._start(0)
        return None if self._check_ended() else self._cursor_id

    async def _start(self, limit: int) -> Page:
        self._metadata._clear()
        reply = await self._backend.solve(self._fields | {"limit": limit}, self._has_text_terms)
        # If a page without a cursor is interrupted, the second attempt needs a cursor to continue.
        self._fields = self._fields | {"keep": True}
        return self._process_reply(reply)

    def _process_reply(self, reply: Json) -> Page:
        page = Page(
            [decode_solution(solution) for solution in reply["solutions"]],
            [build_dataclass(Transition, transition) for transition in reply.get("trace", ())],
        )
        self._metadata._add_page(reply, page.transitions, self._fields["trace"] or 0)
        self._cursor_id = reply.get("cursor")
        self._has_ended = reply["status"] != "more"
        if reply["status"] == "halt":
            self._halt_error = decode_halt_error(reply["error"])
            if not page.solutions and not page.transitions:
                raise self._halt_error
        return page


class Cursor(SyncWrapper):
    """The blocking counterpart of AsyncCursor."""

    next = make_blocking(AsyncCursor.next)
    step = make_blocking(AsyncCursor.step)
    inspect = make_blocking(AsyncCursor.inspect)
