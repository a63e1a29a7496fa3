"""Architecture decision records, which have their own words for a status, and often a section for it."""

import re
from collections.abc import Sequence

from errata.records.record import Status

_IN_FORCE = re.compile(r"(?i)[\W_]*(?:accepted|approved|adopted|active|decided|implemented|amended)(?![a-z])")
_NOT_IN_FORCE = re.compile(
    r"(?i)[\W_]*(?:super[sc]eded|replaced|deprecated|obsolete|rejected|withdrawn"
    r"|proposed|draft|on hold)(?![a-z])"
)
_SECTION = re.compile(r"(?i)#{1,6}\s*[*_]*status[*_:\s]*")
_OUTCOME = re.compile(r"(?im)^#{1,6} *decision(?: outcome)? *\n+([^#]{1,1000})")
_FIELD = re.compile(r"(?i)[-*_\s]{0,8}status[*_]{0,2}:(.*)")


def status_of(words: str) -> Status | None:
    """Ours for `accepted`, `superseded by ADR-3` and the like. What is only proposed is not yet in force."""
    if _NOT_IN_FORCE.match(words):
        return "archived"
    return "open" if _IN_FORCE.match(words) else None


def outcome(sections: str) -> str:
    """What its section `Decision` or `Decision Outcome` begins with."""
    found = _OUTCOME.search(sections)
    return found[1] if found else ""


def stated_status(lines: Sequence[str]) -> Status | None:
    """From `## Status` or `Status:` in a body. Tools add to that section, so the last word on it counts."""
    status, in_section = None, False
    for line in lines:
        if line.startswith("#"):
            in_section = bool(_SECTION.fullmatch(line))
        elif in_section:
            status = status_of(line) or status
        elif status is None and (field := _FIELD.match(line)):
            status = status_of(field[1])
    return status
