"""feedback-memory's `snapshot.json`. That tool has no projects, and gives its rules in every session."""

from collections.abc import Iterator
from typing import Any

from errata.errors import ErrataError
from errata.exchange.importer import MEGABYTE, Found, Importer, Item, each
from errata.exchange.json_values import as_object, json_file, list_at, text_at
from errata.exchange.tool_folders import Origin
from errata.records.record import Record

_RATINGS = {"1": "approve", "0": "edit", "-1": "reject"}


def read(data: bytes, origin: Origin) -> Iterator[Found]:
    snapshot = json_file(data)
    if (version := text_at(snapshot, "version")) not in ("", "1", "1.0"):
        raise ErrataError(
            f"this Errata reads version 1 of the snapshot, not `{version[:20]}`; upgrade Errata"
        )
    if not snapshot.keys() & {"rules", "decisions"}:
        raise ErrataError("it has neither `rules` nor `decisions`; give feedback-memory's snapshot.json")
    for name, read_one in (("rule", _rule), ("decision", _decision)):
        entries = enumerate(list_at(snapshot, f"{name}s"), 1)
        yield from each(origin, ((1, f"{name} {number}", entry) for number, entry in entries), read_one)


def _rule(line: int, entry: Any) -> Item:
    if not (title := text_at({"rule": entry}, "rule").strip()):
        raise ErrataError("it is empty; remove it")
    return Item(Record("rule", title, always=True, scope="global"), title)


def _decision(line: int, entry: Any) -> Item:
    values = as_object(entry, "it")
    if not (decision := _RATINGS.get(text_at(values, "rating").strip().removesuffix(".0"))):
        raise ErrataError("its `rating` is not 1, 0 or -1; correct it")
    task, correction, reason = (text_at(values, key) for key in ("situation", "correction", "reason"))
    if not task.strip():
        raise ErrataError("it has no `situation`; add one")
    record = Record(
        "decision", task.strip(), decision=decision, corrected_text=correction, reason=reason, scope="global"
    )
    return Item(record, "\n".join(record.wording()))


IMPORTER = Importer(
    "feedback-memory",
    (".json",),
    lambda file, opening: file.name == "snapshot.json" or ('"rules"' in opening and '"decisions"' in opening),
    read,
    lambda folders: [folders.folder("FEEDBACK_MEMORY_DIR", "~/.feedback-memory")],
    loaded_by="feedback-memory",
    largest_file=64 * MEGABYTE,
)
