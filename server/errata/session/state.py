"""Typed state of a conversation, to and from the journal's rows."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, ClassVar, TypeVar, get_args, get_origin, get_type_hints

Rows = dict[str, Any]


@dataclass
class State:
    """Each feature declares its own. Every field has a default, and a name that no other state uses.

    A field is a number, a text, a flag, a tuple or NamedTuple of those, a `set[str]`, or a `dict` from text
    to such values. Each item of a set or a dict is a row of its own, so overlapping events can both add one.
    """

    is_fact: ClassVar[bool] = False
    """Whether it is stored also when the reply came too late to be sent: what the agent did, it did."""


S = TypeVar("S", bound=State)


def to_rows(state: State) -> Rows:
    rows: Rows = {}
    for each in fields(state):
        value = getattr(state, each.name)
        if isinstance(value, set):
            rows |= {f"{each.name}:{key}": True for key in value}
        elif isinstance(value, dict):
            rows |= {f"{each.name}:{key}": item for key, item in value.items()}
        elif value != each.default:
            rows[each.name] = value
    return rows


def by_field(rows: Rows) -> dict[str, Rows]:
    """For each field, its items by their keys. The key of a single value is empty."""
    grouped: dict[str, Rows] = {}
    for row, value in rows.items():
        name, _, key = row.partition(":")
        grouped.setdefault(name, {})[key] = value
    return grouped


def from_fields(kind: type[S], stored: Mapping[str, Rows]) -> S:
    declared: type = kind
    state = kind()
    for name, (container, item) in _shapes(declared).items():
        rows = stored.get(name, {})
        if container is set:
            setattr(state, name, set(rows))
        elif container is dict:
            setattr(state, name, {key: _typed(value, item) for key, value in rows.items()})
        elif "" in rows:
            setattr(state, name, _typed(rows[""], item))
    return state


def checksum(text: str) -> str:
    """A short key for a text that need not be kept."""
    data = text.encode(errors="replace")
    return f"{zlib.crc32(data):x}{len(data):x}"


@cache
def _shapes(kind: type) -> dict[str, tuple[Any, Any]]:
    """For each field, its container if it has one, and the type of what one row holds."""
    hints, shapes = get_type_hints(kind), {}
    for each in fields(kind):
        hint = hints[each.name]
        container = get_origin(hint)
        shapes[each.name] = container, get_args(hint)[1] if container is dict else hint
    return shapes


def _typed(value: Any, hint: Any) -> Any:
    """JSON has no tuples."""
    if not isinstance(value, list):
        return value
    return hint(*value) if hasattr(hint, "_fields") else tuple(value)
