"""What the user is told when a rule goes off or on."""

from collections.abc import Sequence

from errata.records.display import one_line
from errata.records.record import Record
from errata.session.lapses import Held
from errata.snapshot import Snapshot
from errata.store.project import Project

_MOST_NAMED = 3


def off(rules: Sequence[Held], snapshot: Snapshot) -> str:
    named = [f"{_named(rule)} ({_why_off(rule, snapshot)})" for rule in rules[:_MOST_NAMED]]
    return f"Errata no longer enforces {_listed(named, len(rules))}"


def back(rules: Sequence[Held]) -> str:
    return f"Errata again enforces {_listed([_named(rule) for rule in rules[:_MOST_NAMED]], len(rules))}"


def arrived(rules: Sequence[Record], program: str) -> str:
    named = [f"{_named(rule)} ({'check' if rule.checks else 'standing'})" for rule in rules[:_MOST_NAMED]]
    listed = _listed(named, len(rules))
    return (
        f"Errata: new or changed rules now apply: {listed}. To switch one off for yourself: {program} mute ID"
    )


def out_of_reach(place: Project) -> str:
    return (
        f"Errata does not apply the records in {one_line(str(place.folder))}, which lie outside the start"
        " folder. Start the agent there, or in a folder above both."
    )


def _why_off(rule: Held, snapshot: Snapshot) -> str:
    found = [each for each in snapshot.find(rule.id) if snapshot.project.full_name(each) == rule.name]
    if not found:
        return "its file is gone"
    if newer := snapshot.superseded_by.get(found[0].file):
        return f"superseded by [{one_line(newer.id, 120)}]"
    if found[0] in snapshot.expired:
        return "expired"
    if snapshot.is_muted(found[0]):
        return "muted"
    if found[0].status != "open":
        return found[0].status
    return "a check was taken out"


def _named(rule: Held | Record) -> str:
    return f"[{one_line(rule.id, 120)}] {one_line(rule.title, 80)}"


def _listed(named: Sequence[str], total: int) -> str:
    listed = "; ".join(named)
    return f"{listed}; and {total - len(named):,} more" if total > len(named) else listed
