"""Changes to a file that people edit, which leave all its other bytes alone."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from errata.errors import ErrataError
from errata.records.document import first_filled
from errata.records.header import Entry
from errata.records.layout import ParsedFile, header_lines
from errata.records.markdown import is_plain, lines_of
from errata.records.values import ANY_COMMENT, indent, margin_of, says_nothing, uncommented

Splice = tuple[range, list[str]]
# The items of a list, given its key and its entry.
ListReader = Callable[[str, Entry], Any]

_FREE_TEXT = ("title", "resolution", "quote")
_OPENS_A_BLOCK_SCALAR = re.compile(r"(?:^|[:-])\s+[|>][-+]?$")


def _words(key: str, entry: Entry) -> list[str]:
    return entry.items()


def edit_file(parsed: ParsedFile, changes: Mapping[str, Any], read_list: ListReader = _words) -> bytes:
    """`changes` may name keys, sections, `title` and `text`. An empty value removes one."""
    in_header = {key: value for key, value in changes.items() if key in parsed.layout.keys}
    splices = list(_body_splices(parsed, changes))
    if "title" in changes:
        title, span = changes["title"], parsed.body.title_span
        in_header["title"] = title
        if span and is_plain(title):
            level = re.match(r"#+ ", parsed.document.lines[span.start])
            splices.append((span, [f"{level[0] if level else '# '}{title}"]))
            if "title" not in parsed.entries:
                del in_header["title"]
        elif span:
            splices.append((_with_blank_above(parsed, span), []))
    return parsed.document.spliced([*_header_splices(parsed, in_header, read_list), *splices])


def _header_splices(
    parsed: ParsedFile, changes: Mapping[str, Any], read_list: ListReader
) -> Iterator[Splice]:
    lines, header = parsed.document.lines, parsed.document.header
    keeps_a_key = any(changes.get(key, True) for key in (*parsed.entries, *changes))
    added: list[str] = []
    for key in dict.fromkeys((*parsed.layout.keys, "title")):
        if key not in changes:
            continue
        new = []
        if changes[key]:
            new = header_lines({key: changes[key]})
        elif not keeps_a_key and _has_loose_comments(parsed):
            new = [f"{key}:"]
        if key not in parsed.entries:
            added += new
            continue
        *doubles, entry = parsed.entries[key]
        for double in doubles:
            yield double.span, []
        old = lines[entry.span.start : entry.span.stop]
        yield entry.span, _replacement(key, _as_typed(entry, old), old[0], changes[key], new, read_list)
    if added and header is None:
        gap = [""] if lines and lines[0].strip() else []
        yield range(0), ["---", *added, "---", *gap]
    elif added and header is not None:
        margins = (margin_of(lines[same[0].span.start]) for same in parsed.entries.values())
        margin = min(margins, key=len, default="")
        yield range(header.stop, header.stop), [margin + line for line in added]


def _as_typed(entry: Entry, old: Sequence[str]) -> Entry:
    """With its anchors and aliases, as it stands in the file."""
    return replace(entry, lines=(re.split("[:：]", old[0], maxsplit=1)[1], *old[1:]))


def _replacement(
    key: str, entry: Entry, key_line: str, value: Any, new: list[str], read_list: ListReader
) -> list[str]:
    """The new lines of a key that is there, in the key's own spelling and with its comments."""
    if not new:
        return _comment_lines(entry.lines)
    margin, first = margin_of(key_line), new[0].partition(":")[2]
    rest = [margin + line if line else "" for line in new[1:]]
    if value and isinstance(value, tuple) and _has_comments_on_items(entry):
        first, rest = "", _list_with_comments(key, entry, value, margin, read_list)
    else:
        rest += _comment_lines(entry.lines)
    comment = _comment_after_key(entry, is_a_word=not isinstance(value, tuple))
    if key in _FREE_TEXT:
        comment = ""
    return [key_line.removesuffix(entry.lines[0]) + first + comment, *rest]


def _comment_after_key(entry: Entry, *, is_a_word: bool) -> str:
    """After a list, `#api` is a tag and no comment."""
    first = entry.lines[0]
    found = ANY_COMMENT.search(first)
    if is_a_word and found and "#" not in entry.word():
        return found[0] if found[0][0].isspace() else f" {found[0]}"
    return _trailing_comment(first)


def _trailing_comment(line: str) -> str:
    return line.removeprefix(uncommented(line))


def _comment_lines(lines: Sequence[str]) -> list[str]:
    """Those after the first that are only a comment. In a block of text, such a line is text."""
    if any(_OPENS_A_BLOCK_SCALAR.search(line) for line in lines):
        return []
    return [line for line in lines[1:] if line.strip() and says_nothing(line)]


def _has_comments_on_items(entry: Entry) -> bool:
    return any(map(_trailing_comment, entry.lines[1:])) or bool(_comment_lines(entry.lines))


@dataclass
class _Item:
    value: Any
    comments_above: list[str]
    lines: list[str]


def _list_with_comments(
    key: str, entry: Entry, values: Sequence[Any], margin: str, read_list: ListReader
) -> list[str]:
    """An item that stays keeps its lines and the comments above it. Other comments go to the end."""
    old, loose = _old_items(key, entry, margin, read_list)
    item_margin = margin + "  "
    if entry.is_bulleted() and any(item.value in values for item in old):
        item_margin = margin_of(old[0].lines[0])
    lines: list[str] = []
    for position, value in enumerate(values):
        if same := next((item for item in old if item.value == value), None):
            lines += [*same.comments_above, *same.lines]
            continue
        # A check that was changed is still the check that its comments are about.
        if isinstance(value, Mapping) and position < len(old) and old[position].value not in values:
            lines += _all_comments(old[position], item_margin)
            old[position] = _Item(None, [], [""])
        lines += _bullet(value, item_margin)
    orphans = [line for item in old if item.value not in values for line in item.comments_above]
    return [*lines, *orphans, *loose]


def _old_items(key: str, entry: Entry, margin: str, read_list: ListReader) -> tuple[list[_Item], list[str]]:
    """The items, and the comments below the last."""
    if entry.is_bulleted():
        spans = entry.bullet_spans()
    else:
        spans = [range(index, index + 1) for index, line in enumerate(entry.lines) if not says_nothing(line)]
    items: list[_Item] = []
    comments = _comment_lines(entry.lines[: spans[0].start]) if spans else _comment_lines(entry.lines)
    for span, stop in zip(spans, [*(span.start for span in spans[1:]), len(entry.lines)], strict=False):
        lines = list(entry.lines[span.start : stop])
        below: list[str] = []
        while len(lines) > 1 and _is_between_items(lines[-1], lines):
            below.insert(0, lines.pop())
        for value, own_lines in _values_in(key, entry, lines, margin, read_list):
            items.append(_Item(value, comments, own_lines))
            comments = []
        comments += filter(str.strip, below)
    return items, comments


def _is_between_items(line: str, item: Sequence[str]) -> bool:
    in_a_block_of_text = any(map(_OPENS_A_BLOCK_SCALAR.search, item)) and indent(line) > indent(item[0])
    return says_nothing(line) and not in_a_block_of_text


def _values_in(
    key: str, entry: Entry, lines: list[str], margin: str, read_list: ListReader
) -> list[tuple[Any, list[str]]]:
    """Each value in the lines of one bullet, or in one line between brackets, with its lines as a bullet."""

    def read(*value_lines: str) -> list[Any]:
        try:
            return list(read_list(key, replace(entry, lines=value_lines)))
        except ErrataError:
            # The change may be the one that mends it.
            return []

    if entry.is_bulleted():
        values = read("", *lines)
        if len(values) == 1:
            return [(values[0], lines)]
    else:
        text = uncommented(lines[0]).strip()
        if lines[0] is entry.lines[0] or text == "[":
            text = text.removeprefix("[")
        if text.count("]") > text.count("["):
            text = text.removesuffix("]")
        values = read(f"[{text}]")
    found = [(value, _bullet(value, margin + "  ")) for value in values]
    if found and lines[0] is not entry.lines[0]:
        found[-1][1][0] += _trailing_comment(lines[0])
    return found


def _all_comments(item: _Item, margin: str) -> list[str]:
    inside = [line if says_nothing(line) else _trailing_comment(line) for line in item.lines]
    return [*item.comments_above, *(margin + comment.strip() for comment in inside if comment.strip())]


def _bullet(value: Any, margin: str) -> list[str]:
    lines = header_lines({"list": (value,)})[1:]
    return [margin + line.removeprefix("  ") if line else "" for line in lines]


def _has_loose_comments(parsed: ParsedFile) -> bool:
    """With no key beside them and no title below, a header's comments would be read as headings."""
    lines = parsed.document.lines
    comments = [lines[index] for index in parsed.document.header or () if lines[index].lstrip()[:1] == "#"]
    has_a_title = first_filled(lines[parsed.document.body.start :]).startswith("# ")
    return bool(comments) and not (has_a_title and all(line.startswith("#") for line in comments))


def _body_splices(parsed: ParsedFile, changes: Mapping[str, Any]) -> Iterator[Splice]:
    lines, body = parsed.document.lines, parsed.body
    appended: list[str] = []
    for name in ("text", *parsed.layout.sections):
        if name not in changes:
            continue
        new = lines_of(changes[name]) if changes[name] else []
        span = body.spans.get(name)
        if span is None:
            if new:
                appended += ["", f"## {parsed.layout.sections[name]}", "", *new]
            continue
        filled = [index for index in span if lines[index].strip()]
        if not new and name != "text":
            stop = filled[-1] + 1 if filled else span.start
            yield _with_blank_above(parsed, range(body.headings[name].start, stop)), []
        elif filled and new:
            yield range(filled[0], filled[-1] + 1), new
        elif filled:
            yield _with_blank_above(parsed, range(filled[0], filled[-1] + 1)), []
        elif new:
            gap = [""] if not span and span.stop < len(lines) else []
            yield range(span.start, span.start), ["", *new, *gap]
    if appended:
        yield range(len(lines), len(lines)), appended


def _with_blank_above(parsed: ParsedFile, span: range) -> range:
    """So that no two blank lines are left where the lines were, and none at the end of the file."""
    lines = parsed.document.lines
    is_blank_below = span.stop == len(lines) or not lines[span.stop].strip()
    if span.start > parsed.document.body.start and is_blank_below and not lines[span.start - 1].strip():
        return range(span.start - 1, span.stop)
    return span
