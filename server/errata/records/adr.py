"""Architecture decision records, which have their own words for a status, and often a section for it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from errata.records.record import Status

_IN_FORCE = re.compile(r"(?i)(?:accepted|approved|adopted|active|decided|implemented|amended)(?![a-z])")
_NOT_IN_FORCE = re.compile(
    r"(?i)(?:super[sc]eded|replaced|deprecated|obsolete|retired|rejected|withdrawn"
    r"|proposed|draft|on hold|pending|(?:in|under) (?:review|discussion))(?![a-z])"
)
# What may stand before the word: marks, a date, a status that is struck out, the start of a sentence.
_PREAMBLE = re.compile(
    r"(?i)(?:~~[^~]*+~~|[\W\d_])*+(?:(?:this|it)(?: \w+)? (?:is|was|has been)(?: now)? \W*)?"
)
_LATER_END = re.compile(r"(?i)[,;(.→-] ?(?:now |later |then )?(?:super[sc]eded|deprecated)(?: by\b|\W*$)")
_AMENDMENT = re.compile(r"(?i)\W*amended by\b")
_SECTION = re.compile(r"(?i)#{0,6}\s*[*_]*status[*_:\s]*")
_UNDERLINE = re.compile(r"[-=]{3,}\s*")
_OUTCOME = re.compile(r"(?im)^#{1,6} *decision(?: outcome)? *\n+([^#]{1,1000})")
_FIELD = re.compile(r"(?i)[-*_#|>\s]{0,8}status[*_]{0,2}(?::|\s{0,40}\|)(.*)")
_BANNER = re.compile(r"(?i)>\W{0,12}(?:this \w+ (?:is|was|has been) )?\W{0,2}super[sc]eded\W{1,4}by\b")


def status_of(words: str) -> Status | None:
    """Ours for `accepted`, `superseded by ADR-3` and the like. What is only proposed is not yet in force."""
    words = _PREAMBLE.sub("", words[:300], count=1)
    if _NOT_IN_FORCE.match(words):
        return "archived"
    if not _IN_FORCE.match(words):
        return None
    return "archived" if _LATER_END.search(words) else "open"


def outcome(sections: str) -> str:
    """What its section `Decision` or `Decision Outcome` begins with."""
    found = _OUTCOME.search(sections)
    return found[1] if found else ""


def stated_status(lines: Sequence[str]) -> Status | None:
    """From `## Status` or `Status:` in a body. Tools add to that section, so the last word on it counts."""
    status, in_section = None, False
    for line, below in pairwise([*lines, ""]):
        if _BANNER.match(line):
            return "archived"
        is_underlined = bool(line.strip() and _UNDERLINE.fullmatch(below))
        if status is None and (field := _FIELD.match(line)):
            status = status_of(field[1])
        if line.startswith("#") or (is_underlined and status_of(line) is None):
            in_section = bool(_SECTION.fullmatch(line))
        elif in_section and not (status and _AMENDMENT.match(line)):
            status = status_of(line) or status
    return status
