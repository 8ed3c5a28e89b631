"""The asyncio client and session."""

import os
import uuid
from collections.abc import Callable
from urllib.parse import quote

from .endpoint import Endpoint, is_loopback
from .errors import decode_halt_error
from .host_predicates import Relation, wrap_function
from .query import AsyncQuery, QueryFactory
from .rest import RestBackend
from .results import ConsultResult, Predicate, Theory, TheorySummary, WriteResult, build_dataclass
from .resumable_session import ResumableSession
from .runtime import AsyncRuntime, Runtime
from .sync_wrapper import AsyncCloseable
from .wire import Facts, Flags, Json, encode_facts

DEFAULT_URL = "http://127.0.0.1:8080"
DEFAULT_RETRY_SECONDS = 10.0


class AsyncSession(QueryFactory[AsyncQuery], AsyncCloseable):
    """Keeps clauses, flags and operators between queries. Connects on first use."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._session = ResumableSession(endpoint)
        super().__init__(self._session, AsyncQuery)

    async def consult(
        self,
        theory: str | None = None,
        *,
        use: str | None = None,
        version: int | None = None,
        min_version: int | None = None,
        facts: Facts | None = None,
        files: dict[str, str] | None = None,
        flags: Flags | None = None,
        timeout_ms: int | None = None,
        memory_mb: int | None = None,
    ) -> ConsultResult:
        """Loads `theory`, `facts`, `files` and `flags` atomically."""
        fields = _build_load_fields(theory, facts, files, flags, timeout_ms, memory_mb)
        end_event = await self._session.send_request(
            {"op": "consult", "use": use, "version": version, "min_version": min_version} | fields
        )
        if end_event["status"] == "halt":
            raise decode_halt_error(end_event["error"])
        return build_dataclass(ConsultResult, end_event)

    async def provide(self, name: str, arity: int, relation: Relation) -> None:
        """Implements `name`/`arity` with `relation`.

        `relation` receives the call's arguments, and returns rows to unify with them, or a bool.
        """
        self._session.relations[name, arity] = relation
        await self._session.send_request({"op": "provide", "name": name, "arity": arity})

    async def provide_function(
        self, name: str, arity: int, function: Callable[..., object]
    ) -> None:
        """Implements `name`/`arity` with `function`.

        `function` receives all arguments except the last, and returns the last, or None to fail.
        """
        await self.provide(name, arity, wrap_function(function))

    async def reset(self) -> None:
        """Removes the session's clauses, open queries and provided predicates."""
        await self._session.send_request({"op": "reset"})

    async def close(self) -> None:
        await self._session.close()


class AsyncClient(QueryFactory[AsyncQuery], AsyncCloseable):
    """If `url` is None, reads RESOLVENT_URL and RESOLVENT_TOKEN from the environment."""

    _runtime_type: Callable[[bool], Runtime] = AsyncRuntime

    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        retry_seconds: float = DEFAULT_RETRY_SECONDS,
    ) -> None:
        if url is None:
            url = os.environ.get("RESOLVENT_URL") or DEFAULT_URL
            token = token or os.environ.get("RESOLVENT_TOKEN")
        if not url.startswith(("http://", "https://")):
            raise ValueError("url must start with http:// or https://")
        token = (token or "").strip()
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        runtime = self._runtime_type(is_loopback(url))
        self._endpoint = Endpoint(url.rstrip("/"), headers, retry_seconds, runtime)
        self._rest = RestBackend(self._endpoint)
        super().__init__(self._rest, AsyncQuery)

    def session(self) -> AsyncSession:
        return AsyncSession(self._endpoint)

    async def put_theory(
        self,
        name: str,
        theory: str | None = None,
        *,
        facts: Facts | None = None,
        replace_facts: bool | None = None,
        files: dict[str, str] | None = None,
        flags: Flags | None = None,
        timeout_ms: int | None = None,
        memory_mb: int | None = None,
        if_version: int | None = None,
        idempotency_key: str | None = None,
    ) -> WriteResult:
        """Creates a theory, or replaces its source and keeps its data.

        `facts` replaces only the relations that it names; `replace_facts` first drops all data.
        With `if_version=0`, fails if the theory exists.
        """
        fields = _build_load_fields(theory, facts, files, flags, timeout_ms, memory_mb)
        fields["replace_facts"] = replace_facts
        path = _get_theory_path(name)
        reply = await self._send_write("PUT", path, fields, if_version, idempotency_key)
        return build_dataclass(WriteResult, reply)

    async def update_facts(
        self,
        name: str,
        *,
        add: Facts | None = None,
        remove: Facts | None = None,
        create: bool | None = None,
        if_version: int | None = None,
        idempotency_key: str | None = None,
    ) -> WriteResult:
        """Atomically removes the facts that unify with a row of `remove`, then appends `add`.

        `create` allows a relation that the theory's rules do not define, declare or call.
        """
        fields = {"add": encode_facts(add), "remove": encode_facts(remove), "create": create}
        path = f"{_get_theory_path(name)}/facts"
        reply = await self._send_write("POST", path, fields, if_version, idempotency_key)
        return build_dataclass(WriteResult, reply)

    async def delete_theory(
        self, name: str, *, if_version: int | None = None, idempotency_key: str | None = None
    ) -> None:
        await self._send_write("DELETE", _get_theory_path(name), None, if_version, idempotency_key)

    async def get_theory(self, name: str) -> Theory:
        reply = await self._rest.send_request("GET", _get_theory_path(name))
        predicates = [build_dataclass(Predicate, members) for members in reply["predicates"]]
        return build_dataclass(Theory, reply, predicates=predicates)

    async def list_theories(self) -> list[TheorySummary]:
        reply = await self._rest.send_request("GET", "/v1/theories")
        return [build_dataclass(TheorySummary, members) for members in reply["theories"]]

    async def close(self) -> None:
        """Closes the HTTP connections and releases open cursors. Does not close sessions."""
        await self._rest.close()

    async def _send_write(
        self,
        method: str,
        path: str,
        fields: Json | None,
        if_version: int | None,
        idempotency_key: str | None,
    ) -> Json:
        headers = {}
        if if_version is not None:
            headers = {"If-Match": f'"{if_version}"'} if if_version else {"If-None-Match": "*"}
        if idempotency_key is None:
            idempotency_key = uuid.uuid4().hex
        return await self._rest.send_request(
            method, path, fields, headers, idempotency_key=idempotency_key
        )


def _get_theory_path(name: str) -> str:
    return f"/v1/theories/{quote(name, safe='')}"


def _build_load_fields(
    theory: str | None,
    facts: Facts | None,
    files: dict[str, str] | None,
    flags: Flags | None,
    timeout_ms: int | None,
    memory_mb: int | None,
) -> Json:
    return {
        "theory": theory,
        "facts": encode_facts(facts),
        "files": files,
        "flags": flags,
        "timeout_ms": timeout_ms,
        "memory_mb": memory_mb,
    }
