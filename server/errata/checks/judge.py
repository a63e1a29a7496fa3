"""The one judge, for the hook, the command line and a check's own examples. It does no I/O."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from errata.budget import Budget, OverBudget
from errata.checks.changes import Block, Change
from errata.checks.check import Check
from errata.records import globs

if TYPE_CHECKING:
    from regex import Pattern

# Seconds for one check: its fair share of the budget, within these.
_LEAST, _MOST_OF_BUDGET = 0.02, 0.5
_GLANCE = 0.002


class Subject(NamedTuple):
    """One text in which a pattern is searched."""

    text: str
    path: str = ""
    line: int = 0
    branch: str | None = None
    """If an earlier command of the same call changed it, or it runs in another work tree."""
    plain: str = ""
    """A second spelling: `git push` for `git -C web push`."""


@dataclass(frozen=True)
class Action:
    """What the agent is about to do, or has done."""

    branch: str = ""
    script: str = ""
    commands: Sequence[Subject] = ()
    changes: Sequence[Change] = ()
    reply: str = ""

    @property
    def targets(self) -> set[str]:
        parts = {"script command": self.script, "edit removed path": self.changes, "reply": self.reply}
        return {target for targets, part in parts.items() if part for target in targets.split()}


@dataclass(frozen=True)
class Finding:
    check: Check
    subject: Subject
    at: int = 0
    """Where in the subject's text the match begins."""


@dataclass
class Verdict:
    findings: list[Finding] = field(default_factory=list)
    timed_out: list[Check] = field(default_factory=list)


def judge(checks: Iterable[Check], action: Action, seconds: float, *, every: bool = False) -> Verdict:
    """Each check's first finding, or with `every`, all of them."""
    targets = action.targets
    relevant = [check for check in checks if check.target in targets]
    # Working out a change's lines is no check's fault, and is not charged to one.
    subjects = [_subjects(check, action) for check in relevant]
    verdict, budget = Verdict(), Budget(seconds)
    for index, check in enumerate(relevant):
        share = min(4 * budget.left / (len(relevant) - index + 3), _MOST_OF_BUDGET * seconds)
        try:
            for finding in matches(check, subjects[index], action.branch, Budget(max(share, _LEAST))):
                verdict.findings.append(finding)
                if not every:
                    break
        except OverBudget:
            verdict.timed_out.append(check)
    return verdict


def matches(check: Check, subjects: Iterable[Subject], branch: str, budget: Budget) -> Iterator[Finding]:
    """Raises OverBudget when the check's patterns take too long."""
    for subject in subjects:
        at = _search(check.pattern, subject.text, budget)
        if at is None and not (subject.plain and _search(check.pattern, subject.plain, budget) is not None):
            continue
        spellings = (subject.text, subject.plain or subject.text)
        excused = check.unless and any(
            _search(check.unless, text, budget) is not None for text in {*spellings}
        )
        if not excused and is_on_branch(check, branch if subject.branch is None else subject.branch, budget):
            yield Finding(check, subject, at or 0)


def is_on_branch(check: Check, branch: str, budget: Budget) -> bool:
    return not check.branch or _search(check.branch, branch, budget) is not None


def covers(check: Check, path: str) -> bool:
    return not check.paths or globs.matches(check.paths, path)


def suspects(check: Check, path: str, blocks: Iterable[Block]) -> Iterator[Subject]:
    """The lines, less those in blocks that the pattern does not match as a whole."""
    for block in blocks:
        with contextlib.suppress(OverBudget):
            if not check.sees_line_ends and _search(check.pattern, block.text, Budget(_GLANCE)) is None:
                continue
        yield from (Subject(text, path, number) for number, text in block.lines)


def _subjects(check: Check, action: Action) -> Iterable[Subject]:
    match check.target:
        case "command":
            return action.commands
        case "script":
            return [Subject(action.script)]
        case "reply":
            return [Subject(action.reply)]
    return chain.from_iterable([_in_change(check, change) for change in action.changes])


def _in_change(check: Check, change: Change) -> Iterable[Subject]:
    old_path = change.moved_from or change.path
    if check.target != "path":
        if not covers(check, path := change.path if check.target == "edit" else old_path):
            return ()
        return suspects(check, path, change.added if check.target == "edit" else change.removed)
    is_new = change.before is None or bool(change.moved_from)
    # Deleting a forbidden file is the cure, unless it is existing files that are protected.
    if check.only == "existing":
        path = old_path if change.before is not None else ""
    else:
        path = change.path if change.after is not None and (is_new or not check.only) else ""
    return [Subject(path, path, 1)] if path and change.is_written and covers(check, path) else ()


def _search(pattern: "Pattern[str]", text: str, budget: Budget) -> int | None:
    try:
        # Letting go of the interpreter for each search would cost more than the search.
        found = pattern.search(text, timeout=budget.spend(), concurrent=False)
    except (TimeoutError, MemoryError):
        raise OverBudget from None
    return found.start() if found else None
