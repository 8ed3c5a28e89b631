"""One exception class for each of the server's error codes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .results import SourceLocation, build_dataclass
from .terms import Term


@dataclass(frozen=True)
class Diagnostic:
    """An error in `theory`, `goal` or a file. `line` and `column` start at 1."""

    source: str
    line: int
    column: int
    message: str

    def __str__(self) -> str:
        return f"{self.source}:{self.line}:{self.column}: {self.message}"


class ResolventError(Exception):
    code: str = ""


class ConnectionFailedError(ResolventError):
    """No response was received, or the response was not from a resolvent server."""

    code = "connection_failed"


class CommitUnknownError(ConnectionFailedError):
    """A write may have been applied. It is safe to repeat with the same `idempotency_key`."""

    code = "commit_unknown"

    def __init__(self, reason: str, idempotency_key: str) -> None:
        super().__init__(reason, idempotency_key)
        self.idempotency_key = idempotency_key

    def __str__(self) -> str:
        return (
            f"the write may or may not have been applied ({self.args[0]}); "
            f"repeat it with idempotency_key={self.idempotency_key!r}"
        )


class RequestError(ResolventError):
    """The server rejected the request, and changed nothing."""

    details: Sequence[Diagnostic] = ()


class BadRequestError(RequestError):
    code = "bad_request"


class PrologSyntaxError(RequestError):
    code = "syntax_error"


class LoadError(RequestError):
    code = "load_error"


class UnauthorizedError(RequestError):
    code = "unauthorized"


class ForbiddenError(RequestError):
    code = "forbidden"


class NotFoundError(RequestError):
    code = "not_found"


class ConflictError(RequestError):
    code = "conflict"


class CursorGoneError(RequestError):
    """The cursor or session no longer exists on the server."""

    code = "cursor_gone"


class TooLargeError(RequestError):
    code = "too_large"


class OverloadedError(RequestError):
    code = "overloaded"


class HaltError(ResolventError):
    """The query terminated abnormally. `stack` lists the innermost frame first."""

    term: Term = None
    stack: Sequence[SourceLocation] = ()


class PrologError(HaltError):
    """An uncaught Prolog exception, `term`. A provided function raises it to throw `term`."""

    code = "exception"

    def __init__(self, message: str = "", *, term: Term = None) -> None:
        super().__init__(message)
        self.term = term


class TimeLimitError(HaltError):
    code = "timeout"


class MemoryLimitError(HaltError):
    code = "memory_limit"


class OutputLimitError(HaltError):
    code = "output_limit"


class QueryCancelledError(HaltError):
    code = "cancelled"


class HaltedError(HaltError):
    """The goal called halt/1. `term` is the exit status."""

    code = "halted"


_REQUEST_ERROR_TYPES = {error_type.code: error_type for error_type in RequestError.__subclasses__()}
_HALT_ERROR_TYPES = {error_type.code: error_type for error_type in HaltError.__subclasses__()}


def decode_request_error(members: Mapping[str, Any]) -> RequestError:
    error = _REQUEST_ERROR_TYPES.get(members["code"], RequestError)(members["message"])
    error.code = members["code"]
    error.details = [build_dataclass(Diagnostic, diagnostic) for diagnostic in members["details"]]
    for diagnostic in error.details:
        error.add_note(str(diagnostic))
    return error


def decode_halt_error(members: Mapping[str, Any]) -> HaltError:
    error = _HALT_ERROR_TYPES.get(members["code"], HaltError)(members["message"])
    error.code = members["code"]
    error.term = members.get("term")
    error.stack = [build_dataclass(SourceLocation, frame) for frame in members["stack"]]
    error.__cause__ = members.get("cause")
    return error
