"""What a check matches in the repository today, which shows at once if it is too wide."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from errata.budget import Budget, Deadline, OverBudget
from errata.checks.action import Action, Subject
from errata.checks.changes import text_at
from errata.checks.check import Check
from errata.store.project import Project

_SECONDS = 2.0


@dataclass(frozen=True)
class Survey:
    hits: list[Subject]
    is_complete: bool


def survey(check: Check, project: Project) -> Survey | None:
    """None for a check of something other than files."""
    root, target = project.root, check.target
    if not target.unit or not root or (files := project.files()) is None:
        return None
    hits: list[Subject] = []
    budget = Budget(_SECONDS)
    # A `code` check works in another process, which the budget does not see.
    deadline = Deadline.after(2 * _SECONDS)
    try:
        for path in files:
            if budget.left <= 0 or deadline.has_passed:
                return Survey(hits, is_complete=False)
            if check.covers(path) and not project.is_record(str(root / path)):
                action = Action(changes=[target.as_change(path, partial(_text, root / path))])
                hits += (finding.subject for finding in target.findings(check, action, budget))
    except OverBudget:
        return Survey(hits, is_complete=False)
    return Survey(hits, is_complete=True)


def _text(file: Path) -> str:
    return "" if os.path.islink(file) else text_at(file) or ""
