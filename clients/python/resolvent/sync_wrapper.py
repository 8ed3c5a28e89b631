"""Base classes for blocking wrappers that delegate each call to an async object."""

import functools
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from .runtime import run_blocking

P = ParamSpec("P")
T = TypeVar("T")


class AsyncCloseable:
    async def close(self) -> None:
        raise NotImplementedError

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class SyncWrapper:
    def __init__(self, delegate: AsyncCloseable) -> None:
        self._delegate = delegate

    def close(self) -> None:
        run_blocking(self._delegate.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def make_blocking(
    method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[Any, P], T]:
    """Converts the async `method` to a blocking method of a SyncWrapper."""

    @functools.wraps(method)
    def call_blocking(self: Any, /, *args: P.args, **keywords: P.kwargs) -> T:
        return run_blocking(method(self._delegate, *args, **keywords))

    return call_blocking
