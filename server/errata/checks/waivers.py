"""A comment that excuses one line from one rule: `errata-allow: ID reason`."""

import re
from collections.abc import Iterable, Sequence

from errata.checks.changes import Change
from errata.checks.check import Check
from errata.records.record import Record

_MARK = "errata-allow:"
_COMMENT = re.compile(r"""#|//|/\*|<!--|--|;|%|\(\*|\{-|^\s*(?:\*|'|"|!|::|\.\.|(?i:rem)\s)""")
_CLOSING = re.compile(r"(?:\*/|-->|\*\)|-\}|#\}|%>).*")


def reason_at(rule: Record, lines: Sequence[str], number: int) -> str | None:
    """That of the waiver on the line or the one above, which may be empty. None if there is no waiver."""
    for line in reversed(lines[max(number - 2, 0) : number]):
        if (reason := _reason_in(line, rule)) is not None:
            return reason
    return None


def written(checks: Iterable[Check], changes: Sequence[Change]) -> list[Record]:
    """The rules of which the changes leave more waivers than they found."""
    if not any(_MARK in (change.after or "") for change in changes):
        return []
    rules = {}
    for check in checks:
        covered = [change for change in changes if check.target.unit == "line" and check.covers(change.path)]
        before = sum(_count(change.before, check.rule) for change in covered)
        if sum(_count(change.after, check.rule) for change in covered) > before:
            rules[check.rule.file] = check.rule
    return list(rules.values())


def _count(text: str | None, rule: Record) -> int:
    if not text or rule.id not in text:
        return 0
    return sum(_reason_in(line, rule) is not None for line in text.split("\n") if _MARK in line)


def _reason_in(line: str, rule: Record) -> str | None:
    opening, *waivers = line.split(_MARK)
    for waiver in waivers:
        named = re.match(rf"\s*\[?{re.escape(rule.id)}\]?(?![\w]|-\w)", waiver)
        if named and _COMMENT.search(opening):
            return _CLOSING.sub("", waiver[named.end() :]).strip(" \t\r:,-–—")
    return None
