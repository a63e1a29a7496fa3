"""The one judge, for the hook, the command line and a replay of past conversations."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from errata.budget import Budget, OverBudget
from errata.checks.action import Action
from errata.checks.check import Check, Finding

# Seconds for one check: its fair share of the budget, within these.
_LEAST, _MOST_OF_BUDGET = 0.02, 0.5


@dataclass
class Verdict:
    findings: list[Finding] = field(default_factory=list)
    waived: list[Finding] = field(default_factory=list)
    """Those that a comment excuses."""
    judged: list[Check] = field(default_factory=list)
    """The checks that had something to look at."""
    timed_out: list[Check] = field(default_factory=list)


def judge(checks: Iterable[Check], action: Action, seconds: float, *, every: bool = False) -> Verdict:
    """Each check's first finding, or with `every`, all of them."""
    verdict = Verdict(judged=[check for check in checks if check.target.looks_at(action)])
    for check in verdict.judged:
        # What is too large to prepare is found so again below.
        with contextlib.suppress(OverBudget):
            check.target.prepare(check, action)
    budget = Budget(seconds)
    for index, check in enumerate(verdict.judged):
        share = min(4 * budget.left / (len(verdict.judged) - index + 3), _MOST_OF_BUDGET * seconds)
        try:
            for finding in _on_its_branch(check, action, Budget(max(share, _LEAST))):
                if finding.waiver is not None:
                    verdict.waived.append(finding)
                    continue
                verdict.findings.append(finding)
                if not every:
                    break
        except OverBudget:
            verdict.timed_out.append(check)
    return verdict


def _on_its_branch(check: Check, action: Action, budget: Budget) -> Iterator[Finding]:
    for finding in check.target.findings(check, action, budget):
        branch = action.branch if finding.subject.branch is None else finding.subject.branch
        if check.holds_on(branch, budget):
            yield finding
