"""Notices when a check that held in this session stops holding, and when it holds again."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from errata.records.display import one_line
from errata.records.record import Record
from errata.session.conversation import Conversation
from errata.session.state import State, checksum
from errata.snapshot import Snapshot
from errata.store.folders import in_tier
from errata.store.project import Project


class Held(NamedTuple):
    name: str
    """The rule's full name."""
    title: str
    checks: int
    """How many of its checks can be used."""
    version: str

    @property
    def id(self) -> str:
        return self.name.partition("\t")[0]


@dataclass
class Lapses(State):
    rulebook_seen: dict[str, str] = field(default_factory=dict)
    """For each work tree, the version of its binding rules at the last event."""
    rules_held: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each work tree, its rules with checks. One row, since every event loads it."""
    packages: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each work tree, the folders in it whose own checks have held."""
    lapsed: set[str] = field(default_factory=set)
    """The rules that the user was told no longer hold."""


@dataclass(frozen=True)
class Shift:
    off: list[Held]
    back: list[Held]
    altered: list[Record]
    """Those that have as many checks as before, or more, and demand something else."""


def packages_met(conversation: Conversation, project: Project) -> set[str]:
    return set(conversation.shared(Lapses).packages.get(_tree(project), ()))


def is_first_event(conversation: Conversation, project: Project) -> bool:
    """Of the session in this work tree."""
    return _tree(project) not in conversation.shared(Lapses).rulebook_seen


def shift(conversation: Conversation, snapshot: Snapshot) -> Shift | None:
    """Since the session's last event in this work tree. None if the binding rules are as they were."""
    state, tree = conversation.shared(Lapses), _tree(snapshot.project)
    if state.rulebook_seen.get(tree) == snapshot.binding_version:
        return None
    state.rulebook_seen[tree] = snapshot.binding_version
    bases = {snapshot.folder_of(rule).base for rule in snapshot.rulebook.rules} - {snapshot.project.base}
    if bases:
        state.packages[tree] = tuple(sorted({*state.packages.get(tree, ()), *map(str, bases)}))

    before = {held.name: held for held in map(_from_text, state.rules_held.get(tree, ()))}
    rules = _enforced(snapshot)
    now = {held.name: held for held in rules}
    state.rules_held[tree] = tuple(map(_as_text, rules))

    # A private rule that is shared goes on under another name.
    for name in now.keys() - before.keys():
        if (private := in_tier(now[name].id, "private")) not in now:
            before.pop(private, None)
    off = [held for name, held in before.items() if name not in now or now[name].checks < held.checks]
    back = [held for held in rules if f"{tree} {held.name}" in state.lapsed]
    state.lapsed -= {f"{tree} {held.name}" for held in back}
    state.lapsed |= {f"{tree} {name}" for name in before.keys() - now.keys()}

    altered = []
    for held, rule in rules.items():
        earlier = before.get(held.name)
        if earlier and earlier.checks <= held.checks and earlier.version != now[held.name].version:
            altered.append(rule)
    return Shift(off, back, altered)


def _enforced(snapshot: Snapshot) -> dict[Held, Record]:
    name_of = snapshot.project.full_name
    counts = Counter(name_of(check.rule) for check in snapshot.rulebook.checks)
    return {
        Held(name, one_line(rule.title, 80), counts[name], checksum(version)): rule
        for version, rule in snapshot.binding_rules.items()
        if (name := name_of(rule)) in counts and rule.checks
    }


def _tree(project: Project) -> str:
    return checksum(str(project.root))


def _as_text(held: Held) -> str:
    return f"{held.checks}\n{held.version}\n{held.title}\n{held.name}"


def _from_text(text: str) -> Held:
    checks, version, title, name = text.split("\n", 3)
    return Held(name, title, int(checks), version)
