"""Serialization of requests and parsing of replies."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from .errors import ResolventError
from .integers import format_integer, parse_integer
from .terms import Atom, Compound, PartialList, String, Var

Json: TypeAlias = dict[str, Any]
Rows: TypeAlias = Iterable[Sequence[object]]
Facts: TypeAlias = Mapping[str, Rows]
Flags: TypeAlias = dict[str, str | int | bool]

_MAX_SAFE_INTEGER = 2**53 - 1
_LITERAL_ATOMS = {"true": True, "false": False, "null": None}


def encode_term(value: object) -> object:
    match value:
        case String():
            return {"string": value}
        case Atom():
            return {"atom": value}
        case int() if abs(value) > _MAX_SAFE_INTEGER:
            return {"int": format_integer(value)}
        case float() if not math.isfinite(value):
            return {"float": str(value)}
        case str() | int() | float() | None:
            return value
        case list() | tuple():
            return [encode_term(item) for item in value]
        case Compound():
            return {"functor": value.functor, "args": encode_term(value.args)}
        case Var():
            return {"var": value.name}
        case PartialList():
            return {"list": encode_term(value.items), "tail": encode_term(value.tail)}
        case dict():
            return {"json": _copy_document(value, "")}
    raise TypeError(f"a value of type {type(value).__name__} cannot be converted to a Prolog term")


def _copy_document(value: object, member_name: str) -> object:
    """Raises TypeError unless JSON represents `value`, the member `member_name`, exactly."""
    if isinstance(value, dict):
        for key in value:
            if not isinstance(key, str):
                raise TypeError(f"a dict is sent as JSON, so its key {key!r} must be a str")
        return {key: _copy_document(member, key) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [_copy_document(item, member_name) for item in value]
    if _is_json_scalar(value):
        return value
    raise TypeError(
        f"a dict is sent as JSON, which cannot represent the {type(value).__name__} "
        f"{value!r:.60} in its member {member_name!r}"
    )


def _is_json_scalar(value: object) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, str | int | None) and not isinstance(value, String | Atom)


def encode_facts(facts: Facts | None) -> Json | None:
    if facts is None:
        return None
    return {name: [encode_term(row) for row in rows] for name, rows in facts.items()}


def _decode_object(members: Json) -> object:
    """Decodes a tagged term. Variable names are never lowercase, so bindings cannot match."""
    if "functor" in members:
        return Compound(members["functor"], *members["args"])
    if "tail" in members:
        return PartialList(members["list"], members["tail"])
    if len(members) != 1:
        return members
    if "var" in members:
        return Var(members["var"])
    if "string" in members:
        return String(members["string"])
    if "int" in members:
        return parse_integer(members["int"])
    if "float" in members:
        return float(members["float"])
    return members


def _decode_literals(term: object) -> object:
    """Converts the atoms true, false and null in `term` and in its nested lists."""
    if type(term) is str:
        return _LITERAL_ATOMS.get(term, term)
    return list(map(_decode_literals, term)) if type(term) is list else term


def _decode_object_with_literals(members: Json) -> object:
    for key in members.keys() & {"args", "list", "tail", "term"}:
        members[key] = _decode_literals(members[key])
    for key in members.keys() & {"bindings", "variables"}:
        members[key] = {name: _decode_literals(term) for name, term in members[key].items()}
    return _decode_object(members)


_DECODER = json.JSONDecoder(object_hook=_decode_object)
# Slower than _DECODER, so it is used only for replies that contain a literal atom.
_LITERAL_DECODER = json.JSONDecoder(object_hook=_decode_object_with_literals)


def serialize_request(fields: Json) -> str:
    """Omits the fields whose value is None."""
    present_fields = {name: value for name, value in fields.items() if value is not None}
    return json.dumps(present_fields, separators=(",", ":"), allow_nan=False)


def parse_reply(text: str, has_text_terms: bool = False) -> Json:
    """`has_text_terms` is true for a query with terms="text", whose terms all remain str."""
    has_literals = not has_text_terms and (
        '"true"' in text or '"false"' in text or '"null"' in text
    )
    try:
        reply: Json = (_LITERAL_DECODER if has_literals else _DECODER).decode(text)
    except RecursionError:
        raise ResolventError(
            'a term is nested more deeply than Python\'s recursion limit allows: use terms="text"'
        ) from None
    return reply
