"""The result types of tracing and inspection."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from .results import SourceLocation, build_dataclass
from .terms import Term

State: TypeAlias = Literal[
    "Init",
    "GoalSelection",
    "PrimitiveSelection",
    "PrimitiveExecution",
    "RuleSelection",
    "RuleExecution",
    "Backtracking",
    "Exception",
    "End",
    "Halt",
]


@dataclass(frozen=True, kw_only=True)
class Transition:
    """The machine entered `state`. If `proved` is true, the frame of `goal` has completed."""

    step: int
    state: State
    depth: int
    goal: Term
    proved: bool = False


@dataclass(frozen=True, kw_only=True)
class Frame(SourceLocation):
    """A stack frame. `variables` is empty unless the flag track_variables is on."""

    depth: int | None = None
    goal: Term = None
    variables: dict[str, Term] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ChoicePoint(Frame):
    kind: Literal["clauses", "branch", "primitive"]


@dataclass(frozen=True, kw_only=True)
class Inspection(Transition):
    """The state of an open query. Each list has its newest 100 entries, newest first."""

    traced: bool
    frames: list[Frame]
    choice_points: list[ChoicePoint]
    choice_point_count: int


def decode_inspection(members: Mapping[str, Any]) -> Inspection:
    return build_dataclass(
        Inspection,
        members,
        frames=[build_dataclass(Frame, frame) for frame in members["frames"]],
        choice_points=[
            build_dataclass(ChoicePoint, choice_point) for choice_point in members["choice_points"]
        ],
    )
