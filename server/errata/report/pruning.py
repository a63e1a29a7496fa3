"""Tidying the rules. Only identical ones are merged: a cosine cannot tell a copy from a contradiction."""

import datetime as dt
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from errata.memory import Memory
from errata.records.record import Problem, Record
from errata.report.staleness import stale
from errata.search.queries import changed_at
from errata.snapshot import Snapshot
from errata.store.journal import DAY, Usage

UNUSED_DAYS = 90
SIMILARITY = 0.9
_MERGED = ("tags", "tech_stack", "when", "paths")


@dataclass(frozen=True)
class Plan:
    identical: list[list[Record]]
    """In each group the first stays, and gains the lists of the others."""
    unused: list[Record]
    similar: list[tuple[Record, Record, float]]
    stale: list[Problem]


def plan(memory: Memory, unused_days: int = UNUSED_DAYS, similarity: float = SIMILARITY) -> Plan:
    snapshot, usage = memory.snapshot(), memory.journal.usage()
    rules = [record for record in snapshot.open if record.kind == "rule"]
    identical = _identical(snapshot, rules)
    merging = {rule.file for group in identical for rule in group}
    copies = {rule.file for group in identical for rule in group[1:]}
    since = time.time() - unused_days * DAY
    unused = [rule for rule in rules if rule.file not in merging and _is_unused(rule, usage, since)]
    similar = memory.likeness([rule for rule in rules if rule.file not in copies]).pairs(similarity)
    return Plan(identical, unused, similar, stale(memory))


def carry_out(memory: Memory, plan: Plan) -> None:
    """Nothing is deleted: what goes is archived, all or none."""
    going = [*plan.unused, *(rule for group in plan.identical for rule in group[1:])]
    changes = {rule.file: {"status": "archived"} for rule in going}
    memory.revise_all(changes | {group[0].file: _gains(group) for group in plan.identical})


def _identical(snapshot: Snapshot, rules: Sequence[Record]) -> list[list[Record]]:
    same = defaultdict(list)
    for rule in sorted(rules, key=lambda rule: (not rule.checks, rule.date or dt.date.max)):
        # In a merged list, one rule's exception would take files away from the other.
        narrowed = rule.paths if any(glob.startswith("!") for glob in rule.paths) else ()
        same[rule.wording(), rule.scope, snapshot.is_committed(rule), narrowed].append(rule)
    groups = ([first, *(rule for rule in rest if not rule.checks)] for first, *rest in same.values())
    # A rule with checks is changed only with the user's permission, which pruning does not ask.
    return [group for group in groups if group[1:] and not (group[0].checks and _gains(group))]


def _gains(group: Sequence[Record]) -> dict[str, Any]:
    merged: dict[str, Any] = {"always": any(rule.always for rule in group)}
    merged |= {
        key: tuple(dict.fromkeys(item for rule in group for item in getattr(rule, key))) for key in _MERGED
    }
    return {key: value for key, value in merged.items() if value != getattr(group[0], key)}


def _is_unused(rule: Record, usage: Usage, since: float) -> bool:
    """A rule that this journal has never seen, as in a fresh clone, may be in daily use elsewhere."""
    seen = [usage.of(rule, type).last for type in ("watched", "saved", "briefed", "delivered", "repeated")]
    # One that was just edited or brought back has a fresh start.
    return 0 < max(seen) <= since and changed_at(rule) <= since and not (rule.always or rule.checks)
