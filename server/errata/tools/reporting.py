"""Tools that say what the records add up to."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from errata.memory import Memory
from errata.records.display import line, one_line
from errata.report import regrouping, report_file, statistics
from errata.report.report import make
from errata.report.statistics import Activity, Statistics
from errata.tools import report_text
from errata.tools.arguments import About, Objects, Signature, Texts
from errata.tools.browsing import section
from errata.tools.upkeep import Prescription
from errata.wording.phrases import counted

_ACTIVITY = {"repeated": "recurred", "complied": "next attempt complied", "persisted": "next attempt did not"}


@dataclass(frozen=True)
class _Grouping:
    name: str
    ids: Texts
    cause: str = ""
    prescription_type: Prescription = ""
    prescription: str = ""
    declined: Annotated[bool | None, "The user does not want it fixed"] = None


_GROUPING = Signature(_Grouping, "Each item of `patterns`")


def stats(memory: Memory) -> str:
    """Call when the user asks how Errata is doing. Counts the records, and how often they were delivered,
    blocked a call or recurred."""
    return "\n".join(figures(statistics.gather(memory.snapshot(), memory.journal)))


def figures(found: Statistics) -> list[str]:
    elsewhere = found.total - found.here
    lines = [counted(found.total, "record") + (f", {elsewhere:,} of other projects." if elsewhere else ".")]
    if found.total:
        lines += (f"By {name}: {_counts(counts)}." for name, counts in found.by.items() if counts)
    lines += report_text.totals(found.findings)
    lines.append(f"On this machine: {activity(found.activity) or 'nothing delivered yet'}.")
    return lines + section("Busiest:", map(_busy, found.busiest))


def activity(counts: Mapping[str, int]) -> str:
    return _counts({_ACTIVITY.get(name, name): count for name, count in counts.items() if count})


def report(
    memory: Memory,
    patterns: Annotated[
        Objects, About("Your regrouping, kept on the records and in a file for each", items=_GROUPING)
    ] = (),
    save: Annotated[bool, "Default true: writes the report's file"] = True,
) -> str:
    """Call when the user asks what keeps going wrong. Gives what changed, failed fixes, patterns with their
    prescriptions, then guesses and one-offs. Regroup these by cause, then call again with patterns."""
    journal = memory.journal
    if patterns:
        groupings = [regrouping.Grouping(**item) for item in patterns]
        plan = regrouping.plan(groupings, memory.snapshot(), journal)
        memory.revise_all(plan.changes, also=plan.writes)
        regrouping.note(plan, journal)
    sources = (memory.snapshot(), journal, memory.likeness)
    made = make(*sources)
    file = report_file.save(made, *sources) if save and not made.is_empty else None
    return "\n".join([*report_text.lines(made, memory.project, file), *report_text.advice(made)])


def _busy(each: Activity) -> str:
    counts = dict(each.counts)
    if each.corrected_again:
        # The exact repeats are among them.
        counts |= {"repeated": 0, "corrected again": each.corrected_again}
    return f"{line(each.record)} ({activity(counts)})"


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{one_line(name, 60)} {count:,}" for name, count in counts.items())
