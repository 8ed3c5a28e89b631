"""The REST backend: HTTP requests with retries."""

from contextlib import suppress
from dataclasses import dataclass

import httpx

from .endpoint import Backoff, Endpoint
from .errors import (
    CommitUnknownError,
    ConnectionFailedError,
    OverloadedError,
    RequestError,
    ResolventError,
    decode_request_error,
)
from .wire import Json, parse_reply, serialize_request

_CONNECT_TIMEOUT_SECONDS = 10
_RELEASE_TIMEOUT_SECONDS = 2
# The largest default `timeout_ms` of any request, and the extra time allowed for the response.
_DEFAULT_TIMEOUT_MS = 60_000
_RESPONSE_MARGIN_SECONDS = 30

_CONNECT_ERRORS = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_GATEWAY_STATUSES = (502, 503, 504)


@dataclass(frozen=True)
class _Failure:
    """The outcome of one unsuccessful attempt to send a request."""

    error: ResolventError
    may_have_executed: bool
    is_transient: bool = True
    retry_after_seconds: float = 0


def _parse_response(response: httpx.Response, has_text_terms: bool) -> Json:
    if response.status_code == httpx.codes.NO_CONTENT:
        return {}
    try:
        reply = parse_reply(response.content.decode(), has_text_terms)
        if response.is_success:
            return reply
        error = decode_request_error(reply["error"])
    except (ValueError, LookupError, TypeError):
        raise ConnectionFailedError(
            f"HTTP {response.status_code} is not a resolvent response: {response.text[:200]!r}"
        ) from None
    raise error


class RestBackend:
    # A REST query has no persistent side effects, so an interrupted query can be executed again.
    is_stateless = True

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._cursors: set[str] = set()

    async def send_request(
        self,
        method: str,
        path: str,
        fields: Json | None = None,
        headers: dict[str, str] | None = None,
        *,
        idempotency_key: str | None = None,
        has_text_terms: bool = False,
    ) -> Json:
        """Retries transient failures. A write must have an `idempotency_key`."""
        if idempotency_key is not None:
            headers = {**(headers or {}), "Idempotency-Key": idempotency_key}
        timeout_ms = (fields or {}).get("timeout_ms") or _DEFAULT_TIMEOUT_MS
        timeout_seconds = timeout_ms / 1000 + _RESPONSE_MARGIN_SECONDS
        request = self._build_request(method, path, timeout_seconds, fields, headers)
        backoff = Backoff(self._endpoint)
        may_have_executed = False
        while isinstance(result := await self._send_once(request, has_text_terms), _Failure):
            may_have_executed |= result.may_have_executed
            error = result.error
            # An `overloaded` reply to a retry says nothing about the earlier attempts.
            if may_have_executed and idempotency_key is not None:
                error = CommitUnknownError(str(result.error), idempotency_key)
                error.__cause__ = result.error
            if not result.is_transient:
                raise error
            await backoff.wait_or_raise(error, result.retry_after_seconds)
        return result

    async def _send_once(self, request: httpx.Request, has_text_terms: bool) -> Json | _Failure:
        """Raises RequestError if the server rejects `request`, unless a retry may succeed."""
        try:
            response = await self._endpoint.runtime.send_request(request)
        except httpx.LocalProtocolError:
            # The cause is omitted because it may quote the token.
            raise ValueError("token or idempotency_key is not a valid HTTP header value") from None
        except httpx.TransportError as cause:
            message = f"no response from {request.url.host}: {cause!r}"
            return _Failure(
                ConnectionFailedError(message),
                may_have_executed=not isinstance(cause, _CONNECT_ERRORS),
            )
        try:
            return _parse_response(response, has_text_terms)
        except ConnectionFailedError as error:
            return _Failure(
                error,
                may_have_executed=response.is_success or response.is_server_error,
                is_transient=response.status_code in _GATEWAY_STATUSES,
            )
        except RequestError as error:
            if error.code not in (OverloadedError.code, CommitUnknownError.code):
                raise
            return _Failure(
                error,
                may_have_executed=error.code == CommitUnknownError.code,
                retry_after_seconds=float(response.headers.get("Retry-After", 0)),
            )

    def _build_request(
        self,
        method: str,
        path: str,
        timeout_seconds: float,
        fields: Json | None = None,
        headers: dict[str, str] | None = None,
    ) -> httpx.Request:
        return httpx.Request(
            method,
            self._endpoint.url + path,
            content=None if fields is None else serialize_request(fields),
            headers={"Content-Type": "application/json"} | self._endpoint.headers | (headers or {}),
            extensions={
                "timeout": httpx.Timeout(
                    timeout_seconds, connect=min(timeout_seconds, _CONNECT_TIMEOUT_SECONDS)
                ).as_dict()
            },
        )

    async def solve(self, fields: Json, has_text_terms: bool) -> Json:
        page = await self.send_request("POST", "/v1/solve", fields, has_text_terms=has_text_terms)
        return self._track_cursor(page)

    async def next(self, cursor_id: str, fields: Json, has_text_terms: bool) -> Json:
        path = f"/v1/cursors/{cursor_id}/next"
        page = await self.send_request("POST", path, fields, has_text_terms=has_text_terms)
        self._cursors.discard(cursor_id)
        return self._track_cursor(page)

    async def step(self, cursor_id: str, fields: Json, has_text_terms: bool) -> Json:
        raise TypeError("step() requires a query of a session")

    async def inspect(self, cursor_id: str, has_text_terms: bool) -> Json:
        path = f"/v1/cursors/{cursor_id}"
        return await self.send_request("GET", path, has_text_terms=has_text_terms)

    def _track_cursor(self, page: Json) -> Json:
        if "cursor" in page:
            self._cursors.add(page["cursor"])
        return page

    async def release(self, cursor_id: str) -> None:
        """Deletes `cursor` without retries. If the request fails, the cursor expires later."""
        if cursor_id not in self._cursors:
            return
        with suppress(httpx.TransportError):
            request = self._build_request(
                "DELETE", f"/v1/cursors/{cursor_id}", _RELEASE_TIMEOUT_SECONDS
            )
            await self._endpoint.runtime.send_request(request)
        self._cursors.discard(cursor_id)

    async def close(self) -> None:
        for cursor_id in list(self._cursors):
            await self.release(cursor_id)
        await self._endpoint.runtime.close()
