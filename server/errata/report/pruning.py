"""Tidying the rules. Only identical ones are merged: a cosine cannot tell a copy from a contradiction."""

import datetime as dt
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from errata.records.record import Problem, Record
from errata.report import staleness
from errata.report.guesses import Compare
from errata.report.staleness import DeadLinks
from errata.search.queries import changed_at
from errata.snapshot import Snapshot
from errata.store.journal import DAY, Type, Usage

UNUSED_DAYS = 90
SIMILARITY = 0.9
_MERGED = ("tags", "tech_stack", "when", "paths", "commands")
_SIGNS_OF_USE: tuple[Type, ...] = ("watched", "saved", "briefed", "delivered", "repeated")


@dataclass(frozen=True)
class Plan:
    identical: list[list[Record]]
    """In each group the first stays, and gains the lists of the others."""
    unused: list[Record]
    dead_links: list[DeadLinks]
    similar: list[tuple[Record, Record, float]]
    stale: list[Problem]
    """What only a person can put right."""

    def changes(self) -> dict[str, dict[str, Any]]:
        """By file. Nothing is deleted: what goes is archived."""
        changes: dict[str, dict[str, Any]] = defaultdict(dict)
        for dead in self.dead_links:
            for key, gone in dead.by_key.items():
                changes[dead.record.file][key] = [id for id in getattr(dead.record, key) if id not in gone]
        for rule in self.unused:
            changes[rule.file]["status"] = "archived"
        for group in self.identical:
            changes[group[0].file] |= _gains(group)
            for copy in group[1:]:
                changes[copy.file]["status"] = "archived"
        return changes


def plan(
    snapshot: Snapshot,
    usage: Usage,
    compare: Compare,
    unused_days: int = UNUSED_DAYS,
    similarity: float = SIMILARITY,
) -> Plan:
    rules = [record for record in snapshot.open if record.kind == "rule"]
    identical = _identical(snapshot, rules)
    merging = {rule.file for group in identical for rule in group}
    copies = {rule.file for group in identical for rule in group[1:]}
    since = time.time() - unused_days * DAY
    return Plan(
        identical=identical,
        unused=[rule for rule in rules if rule.file not in merging and _is_unused(rule, usage, since)],
        dead_links=staleness.dead_links(snapshot),
        similar=compare([rule for rule in rules if rule.file not in copies]).pairs(similarity),
        stale=staleness.outdated(snapshot),
    )


def _identical(snapshot: Snapshot, rules: Sequence[Record]) -> list[list[Record]]:
    same = defaultdict(list)
    for rule in sorted(rules, key=lambda rule: (not rule.checks, rule.date or dt.date.max)):
        # In a merged list, one rule's exception would take files away from the other.
        narrowed = rule.paths if any(glob.startswith("!") for glob in rule.paths) else ()
        same[rule.wording(), rule.scope, snapshot.is_committed(rule), narrowed, rule.expires].append(rule)
    groups = []
    for kept, *others in same.values():
        # A rule with checks is changed only with the user's permission, which pruning does not ask.
        group = [kept, *(rule for rule in others if not rule.checks)]
        if len(group) > 1 and not (kept.checks and _gains(group)):
            groups.append(group)
    return groups


def _gains(group: Sequence[Record]) -> dict[str, Any]:
    merged: dict[str, Any] = {key: any(getattr(rule, key) for rule in group) for key in ("always", "review")}
    for key in _MERGED:
        merged[key] = tuple(dict.fromkeys(item for rule in group for item in getattr(rule, key)))
    return {key: value for key, value in merged.items() if value != getattr(group[0], key)}


def _is_unused(rule: Record, usage: Usage, since: float) -> bool:
    if rule.always or rule.checks:
        return False
    last_used = max(usage.of(rule, type).last for type in _SIGNS_OF_USE)
    # A rule that this journal has never seen, as in a fresh clone, may be in daily use elsewhere.
    # One that was just edited or brought back has a fresh start.
    return 0 < last_used <= since and changed_at(rule) <= since
