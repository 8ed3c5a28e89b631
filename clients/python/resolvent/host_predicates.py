"""Python functions as predicates."""

import inspect
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

from .errors import PrologError
from .terms import Compound
from .wire import Json, Rows, encode_term, serialize_request

RelationResult: TypeAlias = Rows | bool | None
Relation: TypeAlias = Callable[..., RelationResult | Awaitable[RelationResult]]


async def _call_and_await(function: Callable[..., Any], *args: object) -> Any:
    result = function(*args)
    return await result if inspect.isawaitable(result) else result


def wrap_function(function: Callable[..., object]) -> Relation:
    async def call_function(*args: object) -> RelationResult:
        result = await _call_and_await(function, *args[:-1])
        return result is not None and [(*args[:-1], result)]

    return call_function


async def call_relation(relation: Relation, call: Json) -> tuple[str, Exception | None]:
    """Returns the serialized reply to the event `call`, and the exception raised, if any."""
    header = {"op": "reply", "call": call["call"]}
    try:
        rows = await _call_and_await(relation, *call["args"])
        if rows is None or isinstance(rows, bool):
            rows = [call["args"]] if rows else []
        return serialize_request(header | {"solutions": [encode_term(row) for row in rows]}), None
    except Exception as error:
        ball = encode_term(_convert_exception(error, call))
        return serialize_request(header | {"error": ball}), error


def _convert_exception(error: Exception, call: Json) -> object:
    if isinstance(error, PrologError) and error.term is not None:
        return error.term
    return Compound(
        "error",
        Compound("host_error", type(error).__name__, str(error)),
        Compound("/", call["name"], len(call["args"])),
    )
