"""What a tool may save. Files that people write are read more leniently."""

import datetime as dt
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from typing import Any

from errata.errors import ErrataError
from errata.records.dates import parse_date
from errata.records.display import excerpt
from errata.records.document import MAX_FILE, MAX_HEADER
from errata.records.links import LINK_KEYS, each_link
from errata.records.pitfalls import idle_commands
from errata.records.reading import CHECK_LISTS, KEYS, flag_or_text, glob_faults, tag_names
from errata.records.record import (
    DATES,
    DECISIONS,
    LESSON_CATEGORIES,
    SECTIONS,
    STATUSES,
    CheckData,
    CheckValue,
    Kind,
    Record,
    canonical,
)

_OWN_FIELDS: Mapping[Kind, tuple[str, ...]] = {
    "rule": ("checks",),
    "decision": ("decision",),
    "lesson": ("category",),
    "context": ("category", "related_services"),
}
_WORDS = ("project", "category", "pattern", "prescription")
_FIXED = ("kind", "id", "notes", "scope", "file")


def changeable_fields(kind: Kind) -> list[str]:
    of_some_kind = {name for other in SECTIONS for name in (*SECTIONS[other], *_OWN_FIELDS[other])}
    foreign = of_some_kind - {*SECTIONS[kind], *_OWN_FIELDS[kind]}
    return [field.name for field in fields(Record) if field.name not in (*foreign, *_FIXED)]


def validated(kind: Kind, values: Mapping[str, Any]) -> dict[str, Any]:
    """The values in the types and spellings that are stored."""
    allowed = changeable_fields(kind)
    for name in values:
        if name == "checks" and kind != "rule":
            raise ErrataError(f"A {kind} has no field `checks`. Save a rule that has them and supersedes it.")
        if name not in allowed:
            raise ErrataError(f"A {kind} has no field `{excerpt(name, 40)}`. It has: {', '.join(allowed)}.")
    # Before any work is spent on it. A title may go below the header.
    in_header = [value for name, value in values.items() if name in KEYS and name != "title"]
    if size_of(in_header) > MAX_HEADER:
        raise ErrataError("Nothing was saved: the header would be larger than 64 KB. Send shorter lists.")
    if size_of(values) > MAX_FILE:
        raise ErrataError("Nothing was saved: the file would be larger than 1 MB. Shorten or split it.")
    stored = {name: _encodable(_value(kind, name, value)) for name, value in values.items()}
    for name, value in stored.items():
        faults = idle_commands(value) if name == "commands" else glob_faults(name, value)
        if fault := next(faults, None):
            raise ErrataError(f"Nothing was saved: {fault}.")
    return stored


def leaves(value: Any) -> Iterator[Any]:
    """What its lists and mappings hold, however deeply they nest."""
    waiting = [value]
    while waiting:
        if isinstance(value := waiting.pop(), Mapping):
            waiting += value.values()
        elif isinstance(value, list | tuple):
            waiting += value
        else:
            yield value


def size_of(value: Any) -> int:
    """In characters."""
    return sum(len(leaf) + 1 if isinstance(leaf, str) else 1 for leaf in leaves(value))


def _encodable(value: Any) -> Any:
    """Half of a surrogate pair is no character, and can be neither stored nor embedded."""
    if isinstance(value, tuple):
        return tuple(map(_encodable, value))
    if isinstance(value, dict):
        return {key: _encodable(item) for key, item in value.items()}
    return re.sub("[\ud800-\udfff]", "\ufffd", value) if isinstance(value, str) else value


def _value(kind: Kind, name: str, value: Any) -> Any:
    empty = getattr(Record(kind, ""), name)
    if name == "title" and not (isinstance(value, str) and value.strip()):
        raise ErrataError("The title is empty. Give one sentence that says what to do.")
    if not value:
        return empty
    if name == "checks":
        return tuple(filter(None, map(_check, _listed(value))))
    if isinstance(empty, tuple):
        return tuple(dict.fromkeys(filter(None, _items(name, value))))
    if name in DATES:
        return _date(name, value)
    if not isinstance(value, type(empty)):
        raise ErrataError(f"`{name}` takes {type(empty).__name__}.")
    if name == "status" and value not in STATUSES:
        raise ErrataError(f"`status` is one of {', '.join(STATUSES)}.")
    if name == "decision":
        return _choice(name, value, DECISIONS)
    if name == "category" and kind == "lesson":
        return _choice(name, value, LESSON_CATEGORIES)
    if name in _WORDS:
        return " ".join(value.split())
    return value


def _date(name: str, value: Any) -> dt.date:
    if isinstance(value, dt.datetime):
        return value.date()
    if isinstance(value, dt.date):
        return value
    if name == "expires" and isinstance(value, str):
        return parse_date(value)
    raise ErrataError(f"`{name}` takes a date.")


def _choice(name: str, word: str, vocabulary: Mapping[str, tuple[str, ...]]) -> str:
    if choice := canonical(word, vocabulary):
        return choice
    raise ErrataError(f"`{name}` is one of {', '.join(vocabulary)}, not `{excerpt(word, 40)}`.")


def _listed(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return [item for item in value if item]
    return [value]


def _items(name: str, value: Any) -> Iterable[str]:
    """Spelled as the reader would give them back."""
    items = [str(item).strip() for item in _listed(value)]
    if name in LINK_KEYS:
        return (link for item in items for link in each_link(item))
    return tag_names(items) if name == "tags" else items


def _check(check: Any) -> CheckData:
    if not isinstance(check, Mapping):
        raise ErrataError('Each check is an object, such as {"target": "command", "forbid": "^npm "}.')
    stored = {key: _check_value(key, value) for key, value in check.items() if value}
    return {key: value for key, value in stored.items() if value}


def _check_value(key: str, value: Any) -> CheckValue:
    if key == "runners":
        return flag_or_text(str(value))
    if key == "rule" and isinstance(value, Mapping):
        return _as_json(value)
    if key in CHECK_LISTS or isinstance(value, list | tuple):
        return tuple(map(str, _listed(value)))
    return str(value)


def _as_json(rule: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return dict(json.loads(json.dumps(dict(rule))))
    except (TypeError, ValueError, RecursionError):
        raise ErrataError('A check\'s `rule` is a JSON object, such as {"pattern": "print($A)"}.') from None
