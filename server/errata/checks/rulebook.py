"""From the keys in records' headers to checks that can be judged."""

import os
from collections.abc import Iterable
from dataclasses import replace

from errata.checks.check import ACTIONS, Base, Check, Target
from errata.checks.idle import idle_patterns
from errata.checks.keys import Keys
from errata.checks.targets import TARGETS
from errata.errors import ErrataError
from errata.lazy import lazy_property
from errata.records.display import excerpt
from errata.records.record import CheckData, Problem, Record
from errata.store.project import Project

_COMMON_KEYS = ("target", "paths", "branch", "action", "catches", "allows")


class Rulebook:
    """The checks of some records. One that is broken is skipped, and the others hold."""

    def __init__(self, records: Iterable[Record], project: Project | None = None) -> None:
        """Without the project, all paths start at its root."""
        self.checks: list[Check] = []
        self.problems: list[Problem] = []
        self.rules = [record for record in records if record.checks]
        for record in self.rules:
            base = _base_of(record, project) if project else Base()
            for number, data in enumerate(record.checks, 1):
                self._add(record, number, Keys(data), base)

    def _add(self, rule: Record, number: int, keys: Keys, base: Base) -> None:
        try:
            check = replace(_read(rule, keys), base=base)
        except ErrataError as error:
            faults = [f"is skipped: {error}"]
        else:
            self.checks.append(check)
            faults = [f"cannot work: {why}" for why in idle_patterns(check, keys)]
        self.problems += (Problem(rule.file, 1, f"check {number} of [{rule.id}] {fault}") for fault in faults)

    @lazy_property
    def by_real_path(self) -> dict[str, Record]:
        return {os.path.realpath(rule.file): rule for rule in self.rules}

    @lazy_property
    def looks_at_work(self) -> bool:
        """Whether some check needs to know what the agent's calls have changed or run."""
        return any(check.target.unit or check.target.follows_work for check in self.checks)

    def reads_lines_of(self, path: str) -> bool:
        return any(check.target.unit == "line" and check.covers(path) for check in self.checks)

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
    return _read(rule, Keys(data))


def _read(rule: Record, keys: Keys) -> Check:
    if rule.kind != "rule":
        raise ErrataError("only rules have checks; move the file into rules/")
    name = keys.word("target", tuple(TARGETS))
    if not name:
        raise ErrataError(f"it needs a `target`: {', '.join(TARGETS)}")
    for key in keys.data:
        _require_known(key, TARGETS[name])
    return Check(
        rule,
        TARGETS[name].read(keys),
        branch=keys.pattern("branch"),
        paths=keys.texts("paths") or rule.paths,
        action=keys.word("action", ACTIONS) or "block",
        catches=keys.texts("catches"),
        allows=keys.texts("allows"),
    )


def _base_of(rule: Record, project: Project) -> Base:
    root = project.root or project.settings.start
    base = project.folder_of(rule.file).base if rule.file else root
    if base in root.parents:
        return Base(above=f"{root.relative_to(base).as_posix()}/")
    return Base(below=f"{base.relative_to(root).as_posix()}/") if root in base.parents else Base()


def _require_known(key: str, target: type[Target]) -> None:
    if key in _COMMON_KEYS or key in target.keys:
        return
    own = ", ".join(f"`{each}`" for each in target.keys)
    if takers := [f"`{name}`" for name, other in TARGETS.items() if key in other.keys]:
        raise ErrataError(f"`{key}` is for {', '.join(takers)} checks; a `{target.name}` check takes {own}")
    known = ", ".join((*target.keys, *_COMMON_KEYS))
    raise ErrataError(f"unknown key `{excerpt(key, 40)}`; the keys are {known}")
