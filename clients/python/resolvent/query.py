"""Queries, which fetch their solutions a page at a time."""

from collections.abc import AsyncGenerator, Generator, Iterator, Mapping
from typing import Generic, Literal, NoReturn, TypeVar

from .cursor import AsyncCursor, Backend, Cursor, QueryMetadata
from .results import Solution
from .runtime import run_blocking
from .wire import Facts, Flags, Json, encode_facts, encode_term

# Iteration starts with a page of one solution, so the server computes few unused solutions.
_PAGE_GROWTH_FACTOR = 8
_MAX_PAGE_SIZE = 1000


class BaseQuery(QueryMetadata):
    """A lazy query: each iteration, `first`, `holds`, `all` or `open` executes it again."""

    def __init__(self, backend: Backend, fields: Json, page_size: int | None) -> None:
        if page_size is not None and page_size < 1:
            raise ValueError(f"page_size must be at least 1, got {page_size}")
        super().__init__()
        self._backend = backend
        self._fields = fields
        self._page_size = page_size

    def __bool__(self) -> NoReturn:
        raise TypeError("a query has no truth value until it is run: call holds()")

    async def _fetch_first(self) -> Solution | None:
        async with self._create_cursor(keep=not self._backend.is_stateless) as cursor:
            while page := await cursor.next():
                if page.solutions:
                    return page.solutions[0]
            return None

    async def _fetch_all(self) -> list[Solution]:
        solutions = []
        async with self._create_cursor() as cursor:
            while page := await cursor.next(self._page_size or _MAX_PAGE_SIZE):
                solutions += page.solutions
        return solutions

    def _create_cursor(self, *, keep: bool = True) -> AsyncCursor:
        return AsyncCursor(self._backend, self._fields | {"keep": keep}, self)

    def _generate_page_sizes(self) -> Iterator[int]:
        limit = 1
        while True:
            yield self._page_size or limit
            limit = min(limit * _PAGE_GROWTH_FACTOR, _MAX_PAGE_SIZE)


class Query(BaseQuery):
    def __iter__(self) -> Generator[Solution, None, None]:
        """Leaving the loop releases the query on the server."""
        page_sizes = self._generate_page_sizes()
        with self.open() as cursor:
            while page := cursor.next(next(page_sizes)):
                yield from page.solutions

    def first(self) -> Solution | None:
        return run_blocking(self._fetch_first())

    def holds(self) -> bool:
        return self.first() is not None

    def all(self) -> list[Solution]:
        return run_blocking(self._fetch_all())

    def open(self) -> Cursor:
        """Returns a cursor for paging, stepping and inspection. Close it, or use `with`."""
        return Cursor(self._create_cursor())


class AsyncQuery(BaseQuery):
    async def __aiter__(self) -> AsyncGenerator[Solution, None]:
        """After the loop exits, asyncio releases the query on the server in the background."""
        page_sizes = self._generate_page_sizes()
        async with self.open() as cursor:
            while page := await cursor.next(next(page_sizes)):
                for solution in page.solutions:
                    yield solution

    async def first(self) -> Solution | None:
        return await self._fetch_first()

    async def holds(self) -> bool:
        return await self.first() is not None

    async def all(self) -> list[Solution]:
        return await self._fetch_all()

    def open(self) -> AsyncCursor:
        """Returns a cursor for paging, stepping and inspection. Close it, or use `async with`."""
        return self._create_cursor()


QueryT = TypeVar("QueryT", bound=BaseQuery)


class QueryFactory(Generic[QueryT]):
    """Provides `query` for the blocking and async clients and sessions."""

    def __init__(self, backend: Backend, query_type: type[QueryT]) -> None:
        self._backend = backend
        self._query_type = query_type

    def query(
        self,
        goal: str,
        bindings: Mapping[str, object] | None = None,
        *,
        theory: str | None = None,
        use: str | None = None,
        version: int | None = None,
        min_version: int | None = None,
        facts: Facts | None = None,
        files: dict[str, str] | None = None,
        flags: Flags | None = None,
        input: str | None = None,
        timeout_ms: int | None = None,
        on_timeout: Literal["halt", "suspend"] | None = None,
        memory_mb: int | None = None,
        terms: Literal["json", "text"] | None = None,
        engine: Literal["classic", "concurrent"] | None = None,
        on_error: Literal["halt", "continue"] | None = None,
        explain: bool | None = None,
        effects: bool | None = None,
        trace: int | None = None,
        page_size: int | None = None,
    ) -> QueryT:
        """Creates a lazy query. `bindings` are sent as terms, and never spliced into `goal`.

        `timeout_ms` applies to each page. The page size grows from 1 to 1000 solutions, unless
        `page_size` is set.
        """
        fields = {
            "goal": goal,
            "bindings": {name: encode_term(value) for name, value in (bindings or {}).items()},
            "theory": theory,
            "use": use,
            "version": version,
            "min_version": min_version,
            "facts": encode_facts(facts),
            "files": files,
            "flags": flags,
            "input": input,
            "timeout_ms": timeout_ms,
            "on_timeout": on_timeout,
            "memory_mb": memory_mb,
            "terms": terms,
            "engine": engine,
            "on_error": on_error,
            "explain": explain,
            "effects": effects,
            "trace": trace,
        }
        return self._query_type(self._backend, fields, page_size)
