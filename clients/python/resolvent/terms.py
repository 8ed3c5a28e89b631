"""The terms that have no native Python value."""

from dataclasses import dataclass
from typing import TypeAlias


class String(str):
    """A Prolog string. A plain str is an atom."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"String({super().__repr__()})"


class Atom(str):
    """An atom that arithmetic may evaluate, such as Atom("pi"). Arithmetic rejects a plain str."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"Atom({super().__repr__()})"


@dataclass(frozen=True, slots=True)
class Var:
    """A variable. Equal names denote one variable within a solution, `bindings` or a row.

    As in Prolog, each Var("_") is a distinct variable.
    """

    name: str = "_"


@dataclass(frozen=True, slots=True, init=False, repr=False)
class Compound:
    """Compound("point", 1, 2) is point(1, 2)."""

    functor: str
    args: tuple["Term", ...]

    def __init__(self, functor: str, *args: object) -> None:
        object.__setattr__(self, "functor", functor)
        object.__setattr__(self, "args", args)

    def __repr__(self) -> str:
        return f"Compound({', '.join(map(repr, (self.functor, *self.args)))})"


@dataclass(frozen=True, slots=True)
class PartialList:
    """A list that does not end in []: PartialList([1], Var("T")) is [1|T]."""

    items: list["Term"]
    tail: "Term"


# True, False and None are the atoms true, false and null.
Term: TypeAlias = str | bool | int | float | list["Term"] | Compound | Var | PartialList | None
