"""From a file's bytes to a record."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from errata.errors import ErrataError
from errata.records import adr, globs, pitfalls
from errata.records.display import excerpt
from errata.records.document import Unreadable
from errata.records.header import Entry
from errata.records.layout import Layout, ParsedFile, day, flag, header_values, parse_file
from errata.records.links import each_link, file_stem, is_our_id
from errata.records.record import (
    DECISIONS,
    FORMAT,
    KINDS,
    LESSON_CATEGORIES,
    SECTIONS,
    STATUSES,
    CheckData,
    CheckValue,
    Kind,
    Problem,
    Record,
    canonical,
)
from errata.records.values import truth_of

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
    "quote",
    "pattern",
    "resolution",
    "prescription",
    "resolved",
)
CHECK_GLOBS = ("paths", "require_change", "cwd")
CHECK_LISTS = (*CHECK_GLOBS, "catches", "allows")

_SYNONYMS = {"tag": "tags", "path": "paths", "file_paths": "paths", "globs": "paths", "check": "checks"}
LAYOUTS: Mapping[Kind, Layout] = {
    kind: Layout((*KEYS, "format"), SECTIONS[kind], _SYNONYMS) for kind in KINDS
}


@dataclass(frozen=True)
class Parsed(ParsedFile):
    record: Record
    problems: tuple[Problem, ...]


def read(data: bytes, kind: Kind, file: str) -> tuple[Record | None, tuple[Problem, ...]]:
    """The record, unless the file is empty or ambiguous, and what its author should put right."""
    try:
        parsed = parse(data, kind, file)
        if not any(line.strip() for line in parsed.document.lines):
            return None, ()
        _require_a_title(parsed.record)
    except Unreadable as error:
        stops_a_check = kind == "rule" and pitfalls.holds_a_check(data)
        return None, (Problem(file, error.line, excerpt(f"not loaded: {error}"), stops_a_check),)
    return parsed.record, parsed.problems


def parse(data: bytes, kind: Kind, file: str) -> Parsed:
    name = file_stem(file)
    parsed = parse_file(data, LAYOUTS[kind], name)
    pitfalls.refuse_hidden_header(parsed.document, {*KEYS, *_SYNONYMS})
    pitfalls.refuse_fenced_title(parsed.document, parsed.body.title_span)
    for entry in parsed.entries.get("format", ()):
        _require_our_format(entry)
    values, problems = header_values(parsed, partial(read_value, kind), file)
    values.pop("format", None)
    values |= {"id": values.get("id") or name, "title": parsed.body.title, **parsed.body.texts}
    if kind == "decision" and not values.keys() & {"status", "decision"}:
        values["status"] = adr.stated_status(parsed.document.lines[parsed.document.body.start :]) or "open"
    record = Record(kind, **values, notes=parsed.body.notes, file=file)
    problems += _doubts(parsed, record)
    if (
        problems
        and (kind, record.status) == ("rule", "open")
        and not record.checks
        and pitfalls.holds_a_check(data)
    ):
        problems = [replace(problem, stops_a_check=True) for problem in problems]
    problems.sort(key=lambda problem: problem.line)
    return Parsed(**vars(parsed), record=record, problems=tuple(problems))


def read_value(kind: Kind, key: str, entry: Entry) -> Any:
    match key:
        case "title" | "resolution" | "quote":
            return entry.text()
        case "date" | "resolved" | "expires":
            return day(entry)
        case "status":
            return _status(kind, entry)
        case "always" | "review":
            return flag(entry)
        case "decision":
            return _decision(entry.word())
        case "category" if kind == "lesson":
            return canonical(entry.word(), LESSON_CATEGORIES) or entry.word()
        case "tags":
            return tuple(tag_names(entry.items()))
        case "related" | "supersedes":
            return tuple(link for item in entry.items() for link in each_link(item))
        case "paths":
            return tuple(entry.items(exact=True))
        case "commands":
            return tuple(entry.items(separators=",", exact=True))
        case "source":
            return entry.exact()
        case "when" | "tech_stack" | "related_services":
            return tuple(entry.items())
        case "checks":
            return _checks(entry)
        case _:
            return entry.word()


def glob_faults(key: str, value: Any) -> Iterator[str]:
    """`value` is that of the header's `key`."""
    found: list[str] = []
    if key == "paths":
        found += value
    elif key == "checks":
        for check in value:
            found += (glob for name in CHECK_GLOBS for glob in check.get(name, ()))
    for glob in found:
        if limit := globs.excess(glob):
            yield f"the glob `{excerpt(glob, 40)}` has more than {limit}, and cannot match; simplify it"


def tag_names(items: Iterable[str]) -> Iterator[str]:
    for item in items:
        if re.fullmatch(r"#[^\s#]+(?:\s+#[^\s#]+)*", item):
            yield from (tag[1:] for tag in item.split())
        else:
            yield item


def flag_or_text(word: str) -> bool | str:
    """A word that is neither true nor false is kept, for the check to refuse."""
    truth = truth_of(word)
    return word if truth is None else truth


def _doubts(parsed: ParsedFile, record: Record) -> Iterator[Problem]:
    """What reads, and will not do what it seems to."""
    for key, (*_, entry) in parsed.entries.items():
        if key in KEYS:
            for fault in glob_faults(key, getattr(record, key)):
                yield Problem(record.file, entry.line_number, fault)
        elif message := pitfalls.idle_key(entry, record.kind, record.status == "open"):
            yield Problem(record.file, entry.line_number, message)
    for why in pitfalls.idle_commands(record.commands):
        yield Problem(record.file, parsed.entries["commands"][-1].line_number, why)
    if not record.checks and (message := pitfalls.idle_pattern(record.pattern)):
        yield Problem(record.file, parsed.entries["pattern"][-1].line_number, message)
    if not record.checks and (line := pitfalls.checks_in_text(parsed.document)):
        yield Problem(record.file, line, "these checks are only text; move them into the header")
    if record.status == "open":
        for line, message in pitfalls.keys_in_text(parsed.document, set(KEYS) - parsed.entries.keys()):
            yield Problem(record.file, line, message)


def _require_a_title(record: Record) -> None:
    if not record.title:
        raise Unreadable(1, "it has no title; add a `# heading` below the header")
    if pitfalls.is_a_placeholder(record.title) and not is_our_id(record.id):
        raise Unreadable(
            1, "its title is a template's placeholder; fill it in, or name the file _template.md"
        )


def _require_our_format(entry: Entry) -> None:
    version = entry.word() or str(FORMAT)
    if not re.fullmatch(rf"[vV]?0*{FORMAT}(?:[.,]0+)?", version):
        message = f"this Errata reads format {FORMAT}, not `{excerpt(version, 20)}`; upgrade Errata"
        raise Unreadable(entry.line_number, message)


def _status(kind: Kind, entry: Entry) -> str:
    word = entry.word().lower() or "open"
    if word in STATUSES:
        return word
    if kind == "decision" and (status := adr.status_of(word)):
        return status
    message = f"unknown status `{excerpt(entry.word(), 40)}`; write open, resolved or archived"
    raise Unreadable(entry.line_number, message)


def _decision(word: str) -> str:
    decision = canonical(word, DECISIONS)
    if word and not decision:
        raise ErrataError(f"unknown decision `{excerpt(word, 40)}`; write approve, edit or reject")
    return decision or ""


def _checks(entry: Entry) -> tuple[CheckData, ...]:
    mappings = entry.mappings()
    if mappings is None:
        raise ErrataError("the checks are ignored; write each as `- target: ...` with its keys below")
    return tuple(map(_check, mappings))


def _check(mapping: list[Entry]) -> CheckData:
    check: dict[str, CheckValue] = {}
    for entry in mapping:
        if entry.key in check:
            raise ErrataError(f"the checks are ignored: one has `{entry.key}` twice; start each with `- `")
        check[entry.key] = _check_value(entry)
    return {key: value for key, value in check.items() if value}


def _check_value(entry: Entry) -> CheckValue:
    if entry.key in CHECK_GLOBS:
        return tuple(entry.items(separators=",", exact=True))
    if entry.key == "rule":
        return entry.tree() or entry.exact()
    if entry.key == "runners":
        return flag_or_text(entry.word())
    if entry.key in CHECK_LISTS or entry.is_bulleted():
        return tuple(entry.items(separators=""))
    return entry.exact()
