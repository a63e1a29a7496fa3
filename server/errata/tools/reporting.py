"""Tools that say what the records add up to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated

from errata.memory import Memory
from errata.records.display import line, one_line
from errata.report import report as reports
from errata.report import statistics
from errata.report.patterns import Pattern, by_urgency
from errata.tools.arguments import About, Objects, Signature, Texts
from errata.tools.browsing import section
from errata.tools.saving import resolution_of
from errata.tools.upkeep import Prescription
from errata.wording.phrases import counted

_ACTIVITY = {"repeated": "recurred", "complied": "next attempt complied", "persisted": "next attempt did not"}
_HEADINGS = ("Prescriptions that failed:", "Patterns, by impact per cost:", "Seen once:")
_ROOM = 24_000
_MOST_EVIDENCE = 40


@dataclass(frozen=True)
class _Grouping:
    name: str
    ids: Texts
    prescription_type: Prescription = ""
    prescription: str = ""


_GROUPING = Signature(_Grouping, "Each item of `patterns`")


def stats(memory: Memory) -> str:
    """Call when the user asks how Errata is doing. Counts the records, and how often they were delivered,
    blocked a call or recurred."""
    return "\n".join(figures(statistics.gather(memory)))


def figures(found: statistics.Statistics) -> list[str]:
    lines = [f"{counted(found.total, 'record')}."]
    lines += (f"By {name}: {_counts(counts)}." for name, counts in found.by.items() if found.total and counts)
    lines.append(f"On this machine: {activity(found.activity) or 'nothing delivered yet'}.")
    return lines + section("Busiest:", (f"{line(r)} ({activity(n)})" for r, n in found.busiest))


def activity(counts: Mapping[str, int]) -> str:
    return _counts({_ACTIVITY.get(name, name): count for name, count in counts.items() if count})


def report(
    memory: Memory,
    patterns: Annotated[
        Objects, About("Your regrouping, which is written on the records", items=_GROUPING)
    ] = (),
    save: Annotated[bool, "Default true: writes the report's file"] = True,
) -> str:
    """Call when the user asks what keeps going wrong. Groups open lessons, edits and rejections, failed
    fixes first, with a prescription for each. The groups are proposals: read them, then call again with
    patterns."""
    made = reports.make(memory, [reports.Grouping(**item) for item in patterns], save=save)
    lines = [summary(memory, made)]
    if any(not pattern.name for pattern in made.patterns) and not patterns:
        lines.append(
            "Proposals go by wording, and are often wrong. Regroup by cause, then call report(patterns)."
        )
    if any(pattern.possibly_failed for pattern in made.patterns):
        lines.append(
            "If a problem that is possibly back is the same one, put the resolved id in its pattern."
        )
    return "\n".join(lines)


def summary(memory: Memory, made: reports.Report) -> str:
    if made.is_empty:
        return "Nothing to report: there is no open lesson, edit or rejection."
    lines: list[str] = []
    room = _ROOM
    for heading, patterns in zip(_HEADINGS, by_urgency(made.patterns), strict=True):
        lines += [heading] if patterns else []
        for shown, pattern in enumerate(patterns):
            if room < 0:
                lines.append(f"...and {len(patterns) - shown:,} more.")
                break
            block = list(_described(pattern)) if pattern.stands_out else [line(pattern.records[0])]
            lines += block
            room -= sum(map(len, block))
    lines += section(
        "Checks that keep being lifted; narrow or remove them:",
        (f"{line(r)} ({n} times)" for r, n in made.lifted),
    )
    heading = f"Noticed as feedback and never recorded: {len(made.unrecorded):,}. The latest:"
    lines += section(heading, (f'- "{one_line(event.detail, 200)}"' for event in made.unrecorded[-10:]))
    return "\n".join(lines + ([f"Saved: {one_line(memory.project.shown(made.file))}"] if made.file else []))


def _described(pattern: Pattern) -> Iterator[str]:
    name = one_line(pattern.name) or ("Unnamed" if pattern.failed or pattern.ignored else "Proposed")
    fix = ": ".join(filter(None, (pattern.prescription_type, one_line(pattern.prescription))))
    yield f"- {name}, {counted(pattern.count, 'time')}. Prescription: {fix}"
    if pattern.prescription_type in {tried.prescription for tried in pattern.failed} - {"other"}:
        yield "  A fix of this type has already failed here; prefer a stronger one."
    for lead, fixes in (("Back after", pattern.failed), ("Possibly back after", pattern.possibly_failed)):
        yield from (
            f"  {lead}: {resolution_of(fix)}" for fix in {fix.resolution: fix for fix in fixes}.values()
        )
    yield from (f"  Delivered, and corrected again: {line(rule)}" for rule in pattern.ignored)
    yield from (f"  Possibly in spite of: {line(rule)}" for rule in pattern.possibly_ignored[:2])
    yield from (f"  {line(r)}" for r in pattern.records[:_MOST_EVIDENCE] if r not in pattern.ignored)
    if len(pattern.records) > _MOST_EVIDENCE:
        yield f"  ...and {len(pattern.records) - _MOST_EVIDENCE:,} more."


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{one_line(name, 60)} {count:,}" for name, count in counts.items())
