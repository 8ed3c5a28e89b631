"""The result types of queries and of stored-theory requests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from .terms import Term

T = TypeVar("T")


def build_dataclass(dataclass_type: type[T], members: Mapping[str, Any], **converted: object) -> T:
    """Ignores keys of `members` that `dataclass_type` lacks, so a server may add members."""
    names = vars(dataclass_type)["__dataclass_fields__"].keys()
    return dataclass_type(**{name: members[name] for name in names & members.keys()} | converted)


@dataclass(frozen=True, kw_only=True)
class SourceLocation:
    """A predicate indicator (Name/Arity) and, if known, the location of one of its clauses."""

    predicate: str | None = None
    source: str | None = None
    clause: int | None = None
    line: int | None = None


@dataclass(frozen=True, kw_only=True)
class Proof(SourceLocation):
    goal: Term = None
    children: list["Proof"]


def _decode_proof(node: Mapping[str, Any]) -> Proof:
    return build_dataclass(
        Proof, node, children=[_decode_proof(child) for child in node["children"]]
    )


class Solution(dict[str, Any]):
    """Maps each variable name to its term. Truthy even if the goal has no variables."""

    constraints: Sequence[Term] = ()
    proof: Proof | None = None

    def __bool__(self) -> bool:
        return True


def decode_solution(members: Mapping[str, Any]) -> Solution:
    solution = Solution(members["bindings"])
    if "constraints" in members:
        solution.constraints = members["constraints"]
    if "proof" in members:
        solution.proof = _decode_proof(members["proof"])
    return solution


@dataclass(frozen=True, kw_only=True)
class ConsultResult:
    warnings: list[str]
    output: str = ""


@dataclass(frozen=True, kw_only=True)
class WriteResult(ConsultResult):
    """`added` and `removed` are row counts."""

    name: str
    version: int
    added: int
    removed: int


@dataclass(frozen=True)
class Predicate:
    name: str
    arity: int
    clauses: int
    dynamic: bool


@dataclass(frozen=True)
class TheorySummary:
    name: str
    version: int
    bytes: int


@dataclass(frozen=True)
class Theory(TheorySummary):
    predicates: list[Predicate]
