"""A check's regular expressions: compiled within limits, and searched within a budget."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from errata.budget import Budget, OverBudget
from errata.checks.action import Invocation, Subject
from errata.lazy import lazy_property

if TYPE_CHECKING:
    import regex

Regex: TypeAlias = "regex.Pattern[str]"

MAX_PATTERN = 4000
_GLANCE = 0.002
# The compiler unrolls counted repeats, so nested ones would take all the memory.
_MAX_UNROLLED = 20_000
_COUNTED_REPEAT = re.compile(r"(\S?)\s*\{\s*(\d+)")
_LOOKS_AROUND = re.compile(r"\(\?(?!:|[isxa]+\))|\(\*|\\[AZzGB]|[*+?}]\+")


@dataclass(frozen=True)
class Matcher:
    """A pattern, and the `unless` that excuses a match."""

    pattern: Regex
    unless: "Regex | None" = None

    def find(self, subject: Subject, budget: Budget) -> int | None:
        """Where the match begins. Raises OverBudget when the patterns take too long."""
        at = search(self.pattern, subject.text, budget)
        if at is None and subject.plain and search(self.pattern, subject.plain, budget) is not None:
            at = 0
        if at is None or self.excuses(subject.text, budget):
            return None
        if subject.plain and self.excuses(subject.plain, budget):
            return None
        return at

    def find_in_layers(self, invocation: Invocation, budget: Budget) -> int | None:
        """Also behind its runners. `unless` sees them too."""
        if (at := self.find(invocation.subject, budget)) is not None or not invocation.behind:
            return at
        if all(self.find(layer.subject, budget) is None for layer in invocation.behind):
            return None
        return None if self.excuses(invocation.subject.text, budget) else 0

    def excuses(self, text: str, budget: Budget) -> bool:
        return self.unless is not None and search(self.unless, text, budget) is not None

    def may_match_a_line(self, lines: str) -> bool:
        """One search clears most texts as a whole."""
        if self._sees_line_ends:
            return True
        try:
            return self.pattern.search(lines, timeout=_GLANCE, concurrent=False) is not None
        except (TimeoutError, MemoryError):
            return True

    @lazy_property
    def _sees_line_ends(self) -> bool:
        """Whether the pattern might match a line alone, and not with its neighbours around it."""
        return bool(_LOOKS_AROUND.search(self.pattern.pattern))


def search(pattern: Regex, text: str, budget: Budget) -> int | None:
    try:
        # Letting go of the interpreter for each search would cost more than the search.
        found = pattern.search(text, timeout=budget.spend(), concurrent=False)
    except (TimeoutError, MemoryError):
        raise OverBudget from None
    return found.start() if found else None


def matches(pattern: Regex, text: str, budget: Budget) -> list[str]:
    try:
        return [found[0] for found in pattern.finditer(text, timeout=budget.spend(), concurrent=False)]
    except (TimeoutError, MemoryError):
        raise OverBudget from None


@lru_cache(maxsize=4096)
def compile_pattern(source: str) -> Regex:
    # Imported late: many projects have no check.
    import regex

    if len(source) > MAX_PATTERN:
        raise ValueError(f"longer than {MAX_PATTERN:,} characters")
    if "\b" in source:
        raise ValueError(r"it holds a backspace, where \b was meant: in JSON, write \\b")
    if _unrolled_size(source) > _MAX_UNROLLED:
        raise ValueError("its repeat counts are too large")
    return regex.compile(source, regex.MULTILINE)


def _unrolled_size(source: str) -> int:
    """At worst, each repeated group lies within the next, around the longest single repeat."""
    of_groups, of_characters = [], [1]
    for repeated, count in _COUNTED_REPEAT.findall(source):
        if repeated in ")}":
            of_groups.append(max(int(count), 1))
        else:
            of_characters.append(int(count))
    return math.prod(of_groups) * max(of_characters)
