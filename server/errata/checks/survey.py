"""What a check matches in the repository today, which shows at once if it is too wide."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace

from errata.budget import Budget, OverBudget
from errata.checks.changes import blocks, lines_of, text_at
from errata.checks.check import Check
from errata.checks.judge import Subject, covers, matches, suspects
from errata.store.project import Project

_SECONDS = 2.0


@dataclass(frozen=True)
class Survey:
    hits: list[Subject]
    is_complete: bool


def survey(check: Check, project: Project) -> Survey | None:
    """None for a check of something other than files."""
    root, budget = project.root, Budget(_SECONDS)
    if check.target not in ("edit", "removed", "path") or not root or (files := project.files()) is None:
        return None

    def subjects() -> Iterator[Subject]:
        for path in files:
            budget.spend()
            if not covers(check, path) or project.is_record(str(root / path)):
                continue
            if check.target == "path":
                yield Subject(path, path)
            elif not os.path.islink(root / path):
                lines = list(enumerate(lines_of(text_at(root / path)), 1))
                yield from suspects(check, path, blocks(lines))

    hits: list[Subject] = []
    try:
        for finding in matches(replace(check, branch=None), subjects(), "", budget):
            hits.append(finding.subject)
    except OverBudget:
        return Survey(hits, is_complete=False)
    return Survey(hits, is_complete=True)
