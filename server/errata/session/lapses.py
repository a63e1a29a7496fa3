"""Notices when a check that held in this session stops holding, and when it holds again."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from errata.records.display import one_line
from errata.records.record import Record
from errata.session.conversation import Conversation
from errata.session.state import State, digest
from errata.snapshot import Snapshot
from errata.store.project import Project


class Held(NamedTuple):
    id: str
    title: str
    checks: int
    """How many of its checks can be used."""


@dataclass
class Lapses(State):
    rulebook_seen: dict[str, str] = field(default_factory=dict)
    """For each work tree, the version of its binding rules at the last event."""
    enforced: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each work tree, its rules with checks. One row, since every event loads it."""
    versions_seen: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each work tree, the versions of its rules with checks."""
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

    counts = Counter(check.rule.id for check in snapshot.rulebook.checks)
    titles = {rule.id: one_line(rule.title, 80) for rule in snapshot.rulebook.rules}
    now = [Held(id, titles[id], count) for id, count in counts.items()]
    before = [_from_text(text) for text in state.enforced.get(tree, ())]
    state.enforced[tree] = tuple(f"{each.checks}\n{each.title}\n{each.id}" for each in now)

    off = [each for each in before if counts[each.id] < each.checks]
    back = [each for each in now if f"{tree} {each.id}" in state.lapsed]
    state.lapsed -= {f"{tree} {each.id}" for each in back}
    state.lapsed |= {f"{tree} {each.id}" for each in off if not counts[each.id]}

    versions = {version: rule for version, rule in snapshot.binding_rules.items() if rule.checks}
    known = set(state.versions_seen.get(tree, ()))
    state.versions_seen[tree] = tuple(map(digest, versions))
    still_held = {each.id for each in before} - {each.id for each in off}
    altered = [
        rule
        for version, rule in versions.items()
        if known and rule.id in still_held and digest(version) not in known
    ]
    return Shift(off, back, altered)


def _tree(project: Project) -> str:
    return digest(str(project.root))


def _from_text(text: str) -> Held:
    checks, title, id = text.split("\n", 2)
    return Held(id, title, int(checks))
