"""A record on its way into the library, and on its way out."""

import contextlib
import datetime as dt
import json
from itertools import chain

from errata.library.backend import Hit
from errata.records.masking import mask_fields
from errata.records.record import KINDS, SECTIONS, Record

# Nothing that makes a record standing, enforced or tied to a path: elsewhere it is only advice.
_TEXTS = (
    "title",
    "decision",
    "category",
    "pattern",
    "project",
    "text",
    "notes",
    *chain.from_iterable(SECTIONS.values()),
)
_LISTS = ("tags", "tech_stack", "related_services", "when")


def advice(record: Record, *, keep_project: bool) -> Record:
    """Masked again, since a person may have typed a secret into the file."""
    values = mask_fields({name: getattr(record, name) for name in (*_TEXTS, *_LISTS)})
    if not keep_project:
        values["project"] = ""
    return Record(record.kind, id=record.id, date=record.date, **values)


def body_of(record: Record) -> str:
    values = {name: value for name in ("kind", *_TEXTS, *_LISTS) if (value := getattr(record, name))}
    if record.date:
        values["date"] = str(record.date)
    return json.dumps(values)


def record_of(hit: Hit) -> Record | None:
    """Others wrote it, perhaps with another version, so only known fields of the right type are taken."""
    with contextlib.suppress(ValueError, TypeError, AttributeError, LookupError, RecursionError):
        data = json.loads(hit.body)
        values = {name: data[name] for name in _TEXTS if isinstance(data.get(name), str)}
        values |= {name: tuple(map(str, data[name])) for name in _LISTS if isinstance(data.get(name), list)}
        day = dt.date.fromisoformat(data["date"]) if "date" in data else None
        if data["kind"] in KINDS:
            return Record(
                data["kind"], id=f"{hit.source}:{hit.id}", date=day, scope="library", **mask_fields(values)
            )
    return None
