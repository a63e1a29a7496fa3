"""From a file's bytes to a record."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from errata.errors import ErrataError
from errata.records import globs, header
from errata.records.body import Body, outline, value_of
from errata.records.dates import parse_date
from errata.records.display import excerpt
from errata.records.document import Document, Unreadable, split
from errata.records.header import Entry
from errata.records.record import (
    DECISIONS,
    FORMAT,
    LESSON_CATEGORIES,
    STATUSES,
    CheckData,
    CheckValue,
    Kind,
    Problem,
    Record,
    canonical,
)

# In the order in which they are written.
KEYS = (
    "id",
    "title",
    "date",
    "status",
    "project",
    "decision",
    "category",
    "always",
    "review",
    "expires",
    "tags",
    "tech_stack",
    "related_services",
    "when",
    "paths",
    "commands",
    "checks",
    "related",
    "supersedes",
    "source",
    "pattern",
    "resolution",
    "prescription",
    "resolved",
)
_SYNONYMS = {"tag": "tags", "path": "paths", "file_paths": "paths", "globs": "paths", "check": "checks"}
_KNOWN = frozenset((*KEYS, *_SYNONYMS, "format"))
TRUTH = {"true": ("yes", "y", "on", "1"), "false": ("no", "n", "off", "0", "")}
CHECK_GLOBS = ("paths", "require_change", "cwd")
CHECK_LISTS = (*CHECK_GLOBS, "catches", "allows")


@dataclass(frozen=True)
class Parsed:
    """A record together with the places in its file, for the edit that changes nothing else."""

    record: Record
    problems: tuple[Problem, ...]
    document: Document
    entries: dict[str, list[Entry]]
    body: Body


def read(data: bytes, kind: Kind, file: str) -> tuple[Record | None, tuple[Problem, ...]]:
    """The record, unless the file is empty or ambiguous, and what its author should put right."""
    try:
        parsed = parse(data, kind, file)
    except Unreadable as error:
        return None, (Problem(file, error.line, excerpt(f"not loaded: {error}")),)
    if parsed.record.title:
        return parsed.record, parsed.problems
    if any(line.strip() for line in parsed.document.lines):
        return None, (Problem(file, 1, "not loaded: it has no title; add a `# heading` below the header"),)
    return None, ()


def parse(data: bytes, kind: Kind, file: str) -> Parsed:
    document = split(data, _KNOWN)
    entries: dict[str, list[Entry]] = {}
    for entry in header.entries(document.lines, document.header or range(0)):
        entries.setdefault(_SYNONYMS.get(entry.key, entry.key), []).append(entry)
    for entry in entries.get("format", ()):
        _require_our_format(entry)

    fields: dict[str, Any] = {}
    problems = []
    for key in entries.keys() & KEYS:
        for entry in entries[key]:
            line = entry.span.start + 1
            try:
                value = _value(key, entry, kind)
            except Unreadable:
                raise
            except ErrataError as error:
                problems.append(Problem(file, line, excerpt(str(error))))
                continue
            if fields.get(key, value) != value:
                problems.append(Problem(file, line, f"`{key}` is given twice, and this one counts; keep one"))
            problems += (Problem(file, line, fault) for fault in glob_faults(key, value))
            fields[key] = value

    body = outline(document, kind, fields.pop("title", ""))
    fields |= {name: value_of(document.lines[span.start : span.stop]) for name, span in body.spans.items()}
    stem = unicodedata.normalize("NFC", os.path.splitext(os.path.basename(file))[0])
    fields["id"] = fields.get("id") or stem
    record = Record(kind, body.title, notes=body.notes, file=file, **fields)
    return Parsed(record, tuple(sorted(problems, key=lambda p: p.line)), document, entries, body)


def glob_faults(key: str, value: Any) -> Iterator[str]:
    if key == "checks":
        value = [glob for check in value for name in CHECK_GLOBS for glob in check.get(name, ())]
    for glob in value if key in ("paths", "checks") else ():
        if limit := globs.excess(glob):
            yield f"the glob `{excerpt(glob, 40)}` has more than {limit}, and cannot match; simplify it"


def _require_our_format(entry: Entry) -> None:
    version = entry.word() or str(FORMAT)
    if not re.fullmatch(rf"[vV]?0*{FORMAT}(?:[.,]0+)?", version):
        raise Unreadable(
            entry.span.start + 1,
            f"this Errata reads format {FORMAT}, not `{excerpt(version, 20)}`; upgrade Errata",
        )


def _value(key: str, entry: Entry, kind: Kind) -> object:
    match key:
        case "title" | "resolution":
            return entry.text()
        case "date" | "resolved" | "expires":
            return parse_date(entry.word()) if entry.word() else None
        case "status":
            if (status := entry.word().lower() or "open") not in STATUSES:
                message = f"unknown status `{excerpt(entry.word(), 40)}`; write open, resolved or archived"
                raise Unreadable(entry.span.start + 1, message)
            return status
        case "always" | "review":
            if (truth := canonical(entry.word(), TRUTH)) is None:
                raise ErrataError(f"`{key}: {excerpt(entry.word(), 40)}` is ignored; write true or false")
            return truth == "true"
        case "decision":
            if entry.word() and not canonical(entry.word(), DECISIONS):
                raise ErrataError(
                    f"unknown decision `{excerpt(entry.word(), 40)}`; write approve, edit or reject"
                )
            return canonical(entry.word(), DECISIONS) or ""
        case "category" if kind == "lesson":
            return canonical(entry.word(), LESSON_CATEGORIES) or entry.word()
        case "tags":
            return tuple(tag_names(entry.items()))
        case "related" | "supersedes":
            links = (link for item in entry.items() for link in re.split(r"(?<=\]\])\s+(?=\[\[)", item))
            return tuple(filter(None, map(link_target, links)))
        case "paths":
            return tuple(entry.items(exact=True))
        case "commands":
            return tuple(entry.items(separators=",", exact=True))
        case "source":
            return entry.exact()
        case "when" | "tech_stack" | "related_services":
            return tuple(entry.items())
        case "checks":
            if (mappings := entry.mappings()) is None:
                raise ErrataError("the checks are ignored; write each as `- target: ...` with its keys below")
            return tuple(map(_check, mappings))
        case _:
            return entry.word()


def tag_names(items: Iterable[str]) -> Iterator[str]:
    for item in items:
        if re.fullmatch(r"#[^\s#]+(?:\s+#[^\s#]+)*", item):
            yield from (tag[1:] for tag in item.split())
        else:
            yield item


def link_target(item: str) -> str:
    """Obsidian writes a link as `[[file name|label]]`, and our file names end in the id."""
    link = re.fullmatch(r"\[\[?([^\[\]|#]*+)[^\[\]]*\]\]?", item)
    return link[1].strip().rpartition("/")[2].removesuffix(".md") if link else item


def flag_or_text(word: str) -> bool | str:
    """A word that is neither true nor false is kept, for the check to refuse."""
    truth = canonical(word, TRUTH)
    return word if truth is None else truth == "true"


def _check(mapping: list[Entry]) -> CheckData:
    check: dict[str, CheckValue] = {}
    for entry in mapping:
        if entry.key in check:
            raise ErrataError(f"the checks are ignored: one has `{entry.key}` twice; start each with `- `")
        if entry.key in CHECK_GLOBS:
            check[entry.key] = tuple(entry.items(separators=",", exact=True))
        elif entry.key == "rule":
            check[entry.key] = entry.tree() or entry.exact()
        elif entry.key == "runners":
            check[entry.key] = flag_or_text(entry.word())
        elif entry.key in CHECK_LISTS or entry.is_bulleted():
            check[entry.key] = tuple(entry.items(separators=""))
        else:
            check[entry.key] = entry.exact()
    return {key: value for key, value in check.items() if value}
