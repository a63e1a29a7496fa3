"""JSON with comments, changed by splicing the text: the libraries that read it write it back without them."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,(?=\s*[}}\]]))")
_TOKEN = re.compile(r"[^\s,:]")


class _Member(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int


@dataclass(frozen=True)
class _Container:
    """An object or an array, by the places of its brackets."""

    opening: int
    members: list[_Member]
    closing: int

    def find(self, key: str | int) -> _Member | None:
        """Of two with one key, the last counts."""
        return next((member for member in reversed(self.members) if member.key == key), None)


def parse(text: str) -> Any:
    return json.loads(_strict(text).rstrip() or "{}")


def put(text: str, path: Sequence[str | int], value: Any) -> str:
    """Only the last step of the path may be missing. An array's next index appends."""
    if not _strict(text).strip():
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    container = _container_at(text, path[:-1])
    if member := container.find(path[-1]):
        # A short list stays on its line.
        indent = _indent_at(text, member.start) if "\n" in text[member.start : member.end] else None
        return text[: member.value] + _rendered(value, text, indent) + text[member.end :]
    return _appended(text, container, path[-1], value)


def drop(text: str, path: Sequence[str | int]) -> str:
    container = _container_at(text, path[:-1])
    member, bare = container.find(path[-1]), _blanked(_COMMENT, text)
    assert member
    head, tail = text[: member.start], text[member.end :]
    if comma := re.match(r"\s*,", bare[member.end :]):
        tail = tail[: comma.end() - 1] + tail[comma.end() :]
    elif member != container.members[0]:
        at = bare.rindex(",", 0, member.start)
        head = head[:at] + head[at + 1 :]
    head = head.rstrip(" \t")
    if head.endswith("\n"):
        if rest_of_line := re.match(r"[ \t]*\r?\n", tail):
            tail = tail[rest_of_line.end() :]
        else:
            # What followed on the member's line takes its place.
            tail = _indent_at(text, member.start) + tail.lstrip()
    if len(head.rstrip()) == container.opening + 1 and tail.lstrip().startswith(("}", "]")):
        return head.rstrip() + tail.lstrip()
    return head + tail


def has_comment(text: str, path: Sequence[str | int]) -> bool:
    container = _container_at(text, path)
    inside = text[container.opening : container.closing]
    return _blanked(_COMMENT, inside) != inside


def _appended(text: str, container: _Container, key: str | int, value: Any) -> str:
    name = f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(key, str) else ""
    members, outer = container.members, _indent_at(text, container.opening)
    # After whatever comments close the container.
    end = len(text[: container.closing].rstrip())
    head, tail = text[:end], text[end:]
    if members and "\n" not in text[container.opening : container.closing]:
        new = f" {name}{_rendered(value, text, None)}"
    else:
        indent = _indent_at(text, members[-1].start) if members else outer + _step(text)
        new = f"\n{indent}{name}{_rendered(value, text, indent)}"
        if not members and "\n" not in text[end : container.closing]:
            tail = f"\n{outer}{tail.lstrip()}"
    if not members:
        return head + new + tail
    last = members[-1].end
    if "," in _blanked(_COMMENT, text)[last:end]:
        return f"{head}{new},{tail}"
    return f"{head[:last]},{head[last:]}{new}{tail}"


def _container_at(text: str, path: Sequence[str | int]) -> _Container:
    strict = _strict(text)
    container = _container(strict, _next_token(strict, 0))
    for key in path:
        member = container.find(key)
        assert member
        container = _container(strict, member.value)
    return container


def _container(strict: str, opening: int) -> _Container:
    decode, at = json.JSONDecoder().raw_decode, opening + 1
    members: list[_Member] = []
    while strict[start := _next_token(strict, at)] not in "}]":
        key, at = len(members), start
        if strict[opening] == "{":
            key, at = decode(strict, start)
        value = _next_token(strict, at)
        at = decode(strict, value)[1]
        members.append(_Member(key, start, value, at))
    return _Container(opening, members, start)


def _next_token(strict: str, at: int) -> int:
    return next(_TOKEN.finditer(strict, at)).start()


def _strict(text: str) -> str:
    """Plain JSON, in which everything is where it was."""
    return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """With spaces for what the pattern's group matches. It matches strings too, only to pass over them."""

    def blank(found: re.Match[str]) -> str:
        return re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0]

    return pattern.sub(blank, text)


def _rendered(value: Any, text: str, indent: str | None) -> str:
    """On one line if there is no indent."""
    layout = json.dumps(value, indent=None if indent is None else _step(text), ensure_ascii=False)
    return layout.replace("\n", f"\n{indent}")


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _step(text: str) -> str:
    found = re.search(r'(?m)^[ \t]+(?=")', text)
    return found[0] if found else "  "
