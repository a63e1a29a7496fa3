"""What the journal says of whether the rules work."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from errata.memory import Memory
from errata.records.record import Record
from errata.report.relapses import is_evidence, made_at, pattern_key
from errata.report.revisions import revised_at
from errata.store.journal import DAY, SESSION_DAYS, Happening, Usage

_OFTEN_LIFTED = 2
# A save this soon after a piece of feedback is taken to be of it.
_SECONDS_TO_RECORD = 15 * 60


@dataclass(frozen=True)
class Ignored:
    """A rule that the agent had been given, and on which it was corrected all the same."""

    rule: Record
    repeats: int
    evidence: tuple[Record, ...]
    """Open records, made since, that have its pattern or its words."""

    @property
    def count(self) -> int:
        return self.repeats + len(self.evidence)


def ignored_rules(memory: Memory) -> list[Ignored]:
    snapshot, usage = memory.snapshot(), memory.journal.usage()
    repeats, alike = defaultdict(list), defaultdict(list)
    for event in memory.journal.events("repeated"):
        repeats[event.record].append(event.time)
    for record in snapshot.open:
        for key in _keys(record) if is_evidence(record) or record.kind == "rule" else ():
            alike[key].append(record)
    suspects = []
    for rule in snapshot.open:
        if rule.kind == "rule" and first_given(rule, usage):
            others = {r.file: r for key in _keys(rule) for r in alike[key] if r is not rule}.values()
            times = [at for r in (rule, *others) if r.kind == "rule" for at in repeats[r.id]]
            if times or others:
                suspects.append((rule, times, others))
    revised, found = revised_at(memory, (rule for rule, _, _ in suspects)), []
    for rule, times, others in suspects:
        # A rule that gained a check, or now points to a skill, has not failed in that form yet.
        since = max(first_given(rule, usage), revised[rule.file])
        evidence = tuple(r for r in others if made_at(r, usage) > since and not r.checks)
        found.append(Ignored(rule, sum(at > since for at in times), evidence))
    return [each for each in found if each.count]


def first_given(rule: Record, usage: Usage) -> float:
    return min(filter(None, (usage.of(rule, type).first for type in ("briefed", "delivered"))), default=0.0)


def often_lifted(memory: Memory) -> list[tuple[Record, int]]:
    """Since each rule last changed."""
    usage, lifts = memory.journal.usage("lifted"), memory.journal.events("lifted")
    rules = [rule for rule in memory.snapshot().rulebook.rules if usage.of(rule, "lifted").count]
    revised = revised_at(memory, rules)
    counts = (
        (rule, sum(lift.record == rule.id and lift.time > revised[rule.file] for lift in lifts))
        for rule in rules
    )
    return sorted((pair for pair in counts if pair[1] >= _OFTEN_LIFTED), key=lambda pair: -pair[1])


def unrecorded(memory: Memory) -> list[Happening]:
    """Feedback that was noticed, and after which nothing was saved."""
    journal = memory.journal
    waiting: list[Happening] = []
    events = (*journal.events("noticed"), *journal.events("saved"), *journal.events("repeated"))
    for event in sorted(events, key=lambda event: event.time):
        if event.type == "noticed":
            waiting.append(event)
        elif waiting and event.time - waiting[-1].time < _SECONDS_TO_RECORD:
            waiting.pop()
    return [event for event in waiting if event.time > time.time() - SESSION_DAYS * DAY]


def _keys(record: Record) -> Iterator[object]:
    yield record.plain_title
    if record.pattern:
        yield "pattern", pattern_key(record.pattern)
