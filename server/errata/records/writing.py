"""From a record to a file's bytes: a new file, or a change that leaves all other bytes alone."""

import datetime as dt
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from typing import Any

from errata.errors import ErrataError
from errata.records.body import fits_a_heading, lines_of
from errata.records.document import Document, Unreadable
from errata.records.header import quoted
from errata.records.reading import KEYS, Parsed, parse
from errata.records.record import SECTIONS, CheckData, Record

Splice = tuple[range, list[str]]

_ONE_ITEM_A_LINE = ("when", "paths", "catches", "allows")
_FREE_TEXT = ("title", "resolution")


def file_name(record: Record) -> str:
    """Words for people and the id's random part for git. A new title never renames the file."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", record.title[:200]).lower())
    slug = "-".join(words)
    if len(slug) > 48:
        slug = slug[:49].rpartition("-")[0] or slug[:48]
    unique = re.sub(r"\W", "", record.id.rpartition("-")[2])[:12]
    return f"{slug or record.kind}-{unique}.md"


def render(record: Record) -> bytes:
    in_heading = fits_a_heading(record.title)
    lines = ["---"]
    for key in KEYS:
        value = getattr(record, key)
        if value and (key, value) != ("status", "open") and not (key == "title" and in_heading):
            lines += _entry(key, value)
    lines += ["---", *([f"# {record.title}"] if in_heading else [])]
    if record.text:
        lines += ["", *lines_of(record.text)]
    for heading, text in record.sections():
        lines += ["", f"## {heading}", *lines_of(text)]
    if record.notes:
        lines += ["", record.notes]
    return _verified("\n".join([*lines, ""]).encode(), record)


def edit(data: bytes, record: Record, changes: Mapping[str, Any]) -> bytes:
    """`data` is the file as it is now, which may be newer than `record`."""
    parsed = parse(data, record.kind, record.file)
    changes = {name: value for name, value in changes.items() if getattr(parsed.record, name) != value}
    wanted = replace(parsed.record, **changes)
    in_header = {key: value for key, value in changes.items() if key in KEYS}
    splices = list(_body_splices(parsed, wanted, changes))
    if "title" in changes:
        span = parsed.body.title_span
        as_heading = bool(span) and fits_a_heading(wanted.title)
        if as_heading:
            level = re.match(r"#+ ", parsed.document.lines[span.start])
            splices.append((span, [f"{level[0] if level else '# '}{wanted.title}"]))
        elif span:
            splices.append((span, []))
        if as_heading and "title" not in parsed.entries:
            del in_header["title"]
    return _verified(parsed.document.spliced([*_header_splices(parsed, in_header), *splices]), wanted)


def _header_splices(parsed: Parsed, changes: Mapping[str, Any]) -> Iterator[Splice]:
    lines, header = parsed.document.lines, parsed.document.header
    starts = (entry.span.start for same in parsed.entries.values() for entry in same)
    margin = min((_margin(lines[start]) for start in starts), key=len, default="")
    added: list[str] = []
    keeps_a_key = any(changes.get(key, True) for key in (*parsed.entries, *changes))
    needs_a_key = not keeps_a_key and _has_loose_comments(parsed.document)
    for key in sorted(changes, key=KEYS.index):
        new = _entry(key, changes[key]) if changes[key] else [f"{key}:"] * needs_a_key
        if key not in parsed.entries:
            added += (margin + line for line in new)
            continue
        *doubles, entry = parsed.entries[key]
        yield from ((double.span, []) for double in doubles)
        old = lines[entry.span.start]
        new = [_margin(old) + line for line in new]
        if new:
            is_word = not isinstance(changes[key], tuple)
            comment = "" if key in _FREE_TEXT else entry.comment(after_word=is_word)
            gap = " " if comment.startswith("#") else ""
            new[0] = old.removesuffix(entry.lines[0]) + new[0].partition(":")[2] + gap + comment
        yield entry.span, new + entry.inner_comments()
    if added and header is None:
        yield range(0), ["---", *added, "---"]
    elif added and header is not None:
        yield range(header.stop, header.stop), added


def _has_loose_comments(document: Document) -> bool:
    """With no key beside them and no title below, a header's comments would be read as headings."""
    below = next((document.lines[index] for index in document.body if document.lines[index].strip()), "")
    comments = [
        line for index in document.header or () if (line := document.lines[index]).lstrip()[:1] == "#"
    ]
    return bool(comments) and not (below.startswith("# ") and all(line[0] == "#" for line in comments))


def _margin(line: str) -> str:
    return line.removesuffix(line.lstrip())


def _body_splices(parsed: Parsed, wanted: Record, changes: Mapping[str, Any]) -> Iterator[Splice]:
    lines, body = parsed.document.lines, parsed.body
    appended: list[str] = []
    for name in ("text", *SECTIONS[wanted.kind]):
        if name not in changes:
            continue
        new = lines_of(changes[name]) if changes[name] else []
        if (span := body.spans.get(name)) is None:
            appended += ["", f"## {SECTIONS[wanted.kind][name]}", *new]
        elif not new and name != "text":
            yield range(body.headings[name].start, span.stop), []
        elif filled := [index for index in span if lines[index].strip()]:
            yield range(filled[0], filled[-1] + 1), new
        else:
            gap = [""] if not span and span.stop < len(lines) else []
            yield range(span.start, span.start), [*([""] if name == "text" else []), *new, *gap]
    if appended:
        yield range(len(lines), len(lines)), appended


def _entry(key: str, value: Any) -> list[str]:
    if isinstance(value, bool | dt.date):
        return [f"{key}: {str(value).lower()}"]
    if isinstance(value, str):
        return [f"{key}: {quoted(value)}"]
    if isinstance(value, Mapping):
        from frontmatter.default_handlers import YAMLHandler

        return YAMLHandler().export({key: value}, sort_keys=False, width=1 << 20).split("\n")
    if key == "checks":
        return ["checks:", *(line for check in value for line in _check(check))]
    if key in _ONE_ITEM_A_LINE or not all(item.isprintable() and "\\" not in item for item in value):
        return [f"{key}:", *(f"  - {quoted(item)}" for item in value)]
    return [f"{key}: [{', '.join(quoted(item, in_brackets=True) for item in value)}]"]


def _check(check: CheckData) -> list[str]:
    lines = [line for key, value in check.items() for line in _entry(key, value)]
    return [f"  {'-' if index == 0 else ' '} {line}" for index, line in enumerate(lines)]


def _verified(data: bytes, wanted: Record) -> bytes:
    """Nothing is written that would not read back as it was meant."""
    try:
        got = replace(parse(data, wanted.kind, wanted.file).record, scope=wanted.scope)
    except Unreadable as error:
        raise ErrataError(f"Nothing was saved: {error}.") from None
    differing = [
        field.name for field in fields(Record) if getattr(got, field.name) != getattr(wanted, field.name)
    ]
    if differing:
        raise ErrataError(
            f"Nothing was saved: `{differing[0]}` would not read back as given. "
            "Reword it, or edit the file by hand."
        )
    return data
