"""Open lessons, edits and rejections, grouped into recurring problems, each with a prescription."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from errata.memory import Memory
from errata.records.record import Record
from errata.report.reinforcement import Ignored, first_given, ignored_rules
from errata.report.relapses import came_after, is_evidence, made_at, problem_keys, untried
from errata.search.match import SAME_PROBLEM
from errata.search.queries import newest_first
from errata.store.journal import Usage

# Lightest first. Costs are relative: what it takes to write such a fix and to keep it.
LADDER = (("rule", "claude_md"), ("check",), ("skill",), ("script", "library"), ("mcp",))
_COSTS = (1, 2, 3, 5, 8)
_MOST_COMPARED = 1500


@dataclass(frozen=True)
class Pattern:
    name: str
    """Empty while it is only proposed."""
    records: tuple[Record, ...]
    count: int = 0
    """How often it happened: its records, and the exact repeats of them."""
    failed: tuple[Record, ...] = ()
    """Resolved records of this problem, after which it came back."""
    possibly_failed: tuple[Record, ...] = ()
    ignored: tuple[Record, ...] = ()
    """Rules against this problem that the agent had been given."""
    possibly_ignored: tuple[Record, ...] = ()
    prescription_type: str = "rule"
    prescription: str = ""

    @property
    def stands_out(self) -> bool:
        """Whether it is more than one incident of which nothing else is known."""
        return bool(self.count > 1 or self.name or self.failed or self.possibly_failed or self.ignored)

    @property
    def worth(self) -> float:
        """Impact per cost."""
        return self.count / _COSTS[max(_rung(self.prescription_type), 0)]


def find(memory: Memory, ignored: Sequence[Ignored] | None = None) -> list[Pattern]:
    """Those whose fix failed come first, and then the most impact per cost."""
    snapshot, usage = memory.snapshot(), memory.journal.usage()
    fixes = defaultdict(list)
    for record in snapshot.here:
        if record.status == "resolved":
            for key in problem_keys(record):
                fixes[key].append(record)
    # A record that repeats the text of a named one belongs to that pattern, and shares its history.
    problems = list(filter(is_evidence, snapshot.here))
    names = {problem_keys(record)[0]: record.pattern for record in problems if record.pattern}
    as_filed = {record.file: record for record in problems if record.status == "open"}
    evidence = [
        replace(record, pattern=record.pattern or names.get(problem_keys(record)[0], ""))
        for record in newest_first(as_filed.values())
    ]

    patterns = []
    for group in _groups(memory, evidence):
        same = [(r, fix) for r in group for key in problem_keys(r) for fix in fixes[key]]
        linked = [(r, other) for r in group for other in snapshot.linked(r) if other.status == "resolved"]
        failed = _outlived(same, usage)
        possibly = tuple(untried(_outlived(linked, usage), failed))
        records = tuple(as_filed[record.file] for record in group)
        rules = {
            other.file: other
            for r in group
            for other in snapshot.linked(r)
            if (other.kind, other.status) == ("rule", "open")
            and 0 < first_given(other, usage) < made_at(r, usage)
        }
        pattern = Pattern(group[0].pattern, records, _count(group, usage), failed, possibly)
        patterns.append(replace(pattern, possibly_ignored=tuple(rules.values())))
    for each in ignored_rules(memory) if ignored is None else ignored:
        _add_ignored(patterns, each)
    return ranked([replace(pattern, prescription_type=_lightest_fix(pattern)) for pattern in patterns])


def _add_ignored(patterns: list[Pattern], ignored: Ignored) -> None:
    """To the pattern that holds its evidence; a rule that was only repeated is a pattern of its own."""
    rule = ignored.rule
    for index, pattern in enumerate(patterns):
        if any(record in pattern.records for record in ignored.evidence):
            count, rules = pattern.count + ignored.repeats, (*pattern.ignored, rule)
            patterns[index] = replace(pattern, count=count, ignored=rules, possibly_ignored=())
            return
    patterns.append(Pattern(rule.pattern, (rule, *ignored.evidence), 1 + ignored.count, ignored=(rule,)))


def ranked(patterns: Sequence[Pattern]) -> list[Pattern]:
    return sorted(patterns, key=lambda pattern: (not pattern.failed, -pattern.worth, not pattern.name))


def by_urgency(patterns: Sequence[Pattern]) -> tuple[list[Pattern], list[Pattern], list[Pattern]]:
    """Those whose fix failed, the others that stand out, and the rest."""
    return (
        [pattern for pattern in patterns if pattern.failed],
        [pattern for pattern in patterns if pattern.stands_out and not pattern.failed],
        [pattern for pattern in patterns if not pattern.stands_out],
    )


def _groups(memory: Memory, records: Sequence[Record]) -> list[list[Record]]:
    """Names are the agent's word and stay as they are. Only the rest is grouped by proposal."""
    groups = defaultdict(list)
    for record in records:
        groups[problem_keys(record)[-1]].append(record)
    distinct = list(groups.values())
    unnamed = [group for group in distinct if not group[0].pattern]
    compared, rest = unnamed[:_MOST_COMPARED], unnamed[_MOST_COMPARED:]
    clusters = (
        memory.likeness([group[0] for group in compared]).clusters(SAME_PROBLEM) if compared[1:] else None
    )
    proposed = (
        [[r for index in cluster for r in compared[index]] for cluster in clusters] if clusters else compared
    )
    return [group for group in distinct if group[0].pattern] + proposed + rest


def _outlived(pairs: Sequence[tuple[Record, Record]], usage: Usage) -> tuple[Record, ...]:
    """The fixes after which their paired record was made, in the order they were tried."""
    fixes = {fix.file: fix for record, fix in pairs if came_after(record, fix, usage)}
    return tuple(
        sorted(fixes.values(), key=lambda fix: (fix.resolved or dt.date.min, _rung(fix.prescription)))
    )


def _count(records: Sequence[Record], usage: Usage) -> int:
    # A repeated lesson is saved again, so it has been counted already.
    return len(records) + sum(usage.of(r, "repeated").count for r in records if r.kind != "lesson")


def _lightest_fix(pattern: Pattern) -> str:
    tried = [fix.prescription for fix in pattern.failed] + [
        "check" if r.checks else "rule" for r in pattern.ignored
    ]
    rung = max((max(_rung(kind), 0) for kind in tried), default=-1) + 1
    category = Counter(record.category for record in pattern.records).most_common(1)[0][0]
    if rung == 0 and category in ("missing-knowledge", "environment"):
        return "claude_md"
    return LADDER[rung][0] if rung < len(LADDER) else "other"


def _rung(prescription_type: str) -> int:
    return next((rung for rung, types in enumerate(LADDER) if prescription_type in types), -1)
