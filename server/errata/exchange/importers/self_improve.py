"""The npm package self-improve: a JSON file for each rule and each piece of context."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from errata.errors import ErrataError
from errata.exchange.importer import Importer, Item, dated
from errata.exchange.json_values import as_object, json_file, list_at, text_at, texts_at
from errata.exchange.tool_folders import Origin
from errata.records.record import Record

_ARCHIVED = re.compile(r"(?:\[ARCHIVED\] ?)*")


def claims(file: Path, opening: str) -> bool:
    # By its name, a damaged file is still claimed, and so reported.
    in_store = file.parent.name in ("rules", "contexts") and re.fullmatch(r"[\da-f-]{36}", file.stem)
    return bool(in_store or ('"title"' in opening and re.search('"(what_was_wrong|project_name)"', opening)))


def read(data: bytes, origin: Origin) -> Iterator[Item]:
    values = json_file(data)
    if not (title := text_at(values, "title").strip()):
        raise ErrataError("it has no `title`; add one")
    identity = text_at(values, "id") or origin.file.stem
    yield (_context if "content" in values else _rule)(values, title, identity, origin)


def _rule(values: Mapping[str, Any], title: str, identity: str, origin: Origin) -> Item:
    context, metadata, statistics = (
        as_object(values.get(key), f"`{key}`") for key in ("context", "metadata", "statistics")
    )
    examples = [as_object(example, "an example") for example in list_at(values, "examples")]
    bad, good = ("\n\n".join(filter(None, (text_at(e, key) for e in examples))) for key in ("bad", "good"))
    description = text_at(values, "description")
    text = _ARCHIVED.sub("", description, count=1)
    project = text_at(metadata, "project_name")
    scope = text_at(metadata, "scope").strip().lower() or ("project" if project else "global")
    if scope not in ("project", "global"):
        raise ErrataError(f"unknown scope `{scope[:40]}`; write project or global")
    date, remarks = dated(text_at(statistics, "created_at"))
    record = Record(
        "rule",
        title,
        date=date,
        status="open" if text == description else "archived",
        scope="global" if scope == "global" else "project",
        project=origin.folders.project_at(project),
        tags=texts_at(metadata, "tags"),
        tech_stack=texts_at(metadata, "tech_stack"),
        paths=texts_at(metadata, "file_paths"),
        text=text,
        what_was_wrong=text_at(context, "what_was_wrong"),
        what_is_right=text_at(context, "what_is_right"),
        why=text_at(context, "why"),
        bad_example=bad,
        good_example=good,
    )
    return Item(record, identity, remarks=remarks)


def _context(values: Mapping[str, Any], title: str, identity: str, origin: Origin) -> Item:
    date, remarks = dated(text_at(values, "updated_at"))
    record = Record(
        "context",
        title,
        date=date,
        project=origin.folders.project_at(text_at(values, "project_name")),
        category=text_at(values, "category"),
        tags=texts_at(values, "tags"),
        related_services=texts_at(values, "related_services"),
        text=text_at(values, "content"),
    )
    return Item(record, identity, remarks=remarks)


IMPORTER = Importer(
    "self-improve", (".json",), claims, read, lambda folders: [folders.folder("DATA_DIR", "~/.self-improve")]
)
