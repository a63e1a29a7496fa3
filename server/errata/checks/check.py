"""A check: from the keys in a record's header to something that can be judged."""

import math
import os
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from errata.errors import ErrataError
from errata.records.display import excerpt
from errata.records.record import CheckData, Problem, Record

if TYPE_CHECKING:
    from regex import Pattern

TARGETS = ("command", "script", "edit", "removed", "path", "reply", "finish")
ACTIONS = ("block", "ask", "warn")
KEYS = ("target", "forbid", "require", "unless", "paths", "only", "branch", "action", "catches", "allows")
MAX_PATTERN = 4000
# The compiler unrolls counted repeats, so nested ones would take all the memory.
_MAX_UNROLLED = 20_000


@dataclass(frozen=True)
class Check:
    """Two checks are equal when they judge alike."""

    rule: Record = field(compare=False)
    target: str
    pattern: "Pattern[str]"
    """What is forbidden; for `finish`, what is required."""
    unless: "Pattern[str] | None"
    branch: "Pattern[str] | None"
    paths: tuple[str, ...]
    only: str
    action: str
    catches: tuple[str, ...] = field(compare=False)
    allows: tuple[str, ...] = field(compare=False)

    @cached_property
    def sees_line_ends(self) -> bool:
        """Whether the pattern might match a line alone, and not with its neighbours around it."""
        return bool(re.search(r"\(\?(?!:|[isxa]+\))|\(\*|\\[AZzGB]|[*+?}]\+", self.pattern.pattern))


class Rulebook:
    """The checks of some records. One that is broken is skipped, and the others hold."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.checks: list[Check] = []
        self.problems: list[Problem] = []
        self.rules = [record for record in records if record.checks]
        for record in self.rules:
            for number, data in enumerate(record.checks, 1):
                try:
                    self.checks.append(compiled(record, data))
                except ErrataError as error:
                    self.problems.append(
                        Problem(record.file, 1, f"check {number} of [{record.id}] is skipped: {error}")
                    )

    @cached_property
    def by_real_path(self) -> dict[str, Record]:
        return {os.path.realpath(rule.file): rule for rule in self.rules}

    def of(self, targets: Collection[str]) -> list[Check]:
        return [check for check in self.checks if check.target in targets]

    def weakened_in(self, later: "Rulebook") -> list[Record]:
        """The rules with a check that `later` lacks or has changed."""
        kept = {(check.rule.id, replace(check, action="")): check.action for check in later.checks}
        weakened = {}
        for check in self.checks:
            action = kept.get((check.rule.id, replace(check, action="")))
            if action is None or ACTIONS.index(action) > ACTIONS.index(check.action):
                weakened[check.rule.file] = check.rule
        return list(weakened.values())


def compiled(rule: Record, data: CheckData) -> Check:
    if rule.kind != "rule":
        raise ErrataError("only rules have checks; move the file into rules/")
    if unknown := [key for key in data if key not in KEYS]:
        raise ErrataError(f"unknown key `{excerpt(unknown[0], 40)}`; the keys are {', '.join(KEYS)}")
    target = _word(data, "target", TARGETS)
    if not target:
        raise ErrataError(f"it needs a `target`: {', '.join(TARGETS)}")
    wanted, unwanted = ("require", "forbid") if target == "finish" else ("forbid", "require")
    if unwanted in data or not (pattern := _pattern(data, wanted)):
        raise ErrataError(f"a `{target}` check takes its pattern as `{wanted}`")
    if "only" in data and target != "path":
        raise ErrataError("`only` is for `path` checks; remove it")
    return Check(
        rule,
        target,
        pattern,
        unless=_pattern(data, "unless"),
        branch=_pattern(data, "branch"),
        paths=_texts(data, "paths") or rule.paths,
        only=_word(data, "only", ("new", "existing")),
        action=_word(data, "action", ACTIONS) or "block",
        catches=_texts(data, "catches"),
        allows=_texts(data, "allows"),
    )


def _word(data: Mapping[str, object], key: str, choices: tuple[str, ...]) -> str:
    word = str(data.get(key, "")).strip().lower()
    if word and word not in choices:
        raise ErrataError(f"`{key}` is one of {', '.join(choices)}, not `{excerpt(word, 40)}`")
    return word


def _texts(data: Mapping[str, object], key: str) -> tuple[str, ...]:
    value = data.get(key, ())
    items = value if isinstance(value, tuple | list) else (value,)
    if not all(isinstance(item, str) for item in items):
        raise ErrataError(f"`{key}` takes a string or a list of strings")
    return tuple(items)


def _pattern(data: Mapping[str, object], key: str) -> "Pattern[str] | None":
    if not (source := data.get(key)):
        return None
    if not isinstance(source, str):
        raise ErrataError(f"`{key}` takes one pattern; join several with |")
    try:
        return _regex(source)
    except Exception as error:
        raise ErrataError(
            f"`{key}` is not a valid pattern ({excerpt(str(error), 100)}); correct it"
        ) from None


@lru_cache(maxsize=4096)
def _regex(source: str) -> "Pattern[str]":
    # Imported late: many projects have no check.
    import regex

    if len(source) > MAX_PATTERN:
        raise ValueError(f"longer than {MAX_PATTERN:,} characters")
    if "\b" in source:
        raise ValueError(r"it holds a backspace, where \b was meant: in JSON, write \\b")
    repeats = [(before, max(int(count), 1)) for before, count in re.findall(r"(\S?)\s*\{\s*(\d+)", source)]
    nested = math.prod(count for before, count in repeats if before in ")}")
    if nested * max((count for before, count in repeats if before not in ")}"), default=1) > _MAX_UNROLLED:
        raise ValueError("its repeat counts are too large")
    return regex.compile(source, regex.MULTILINE)
