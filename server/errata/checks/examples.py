"""A check's own test: it must catch each of its `catches`, and none of its `allows`."""

from collections.abc import Iterator
from dataclasses import replace

from errata.budget import Budget, OverBudget
from errata.checks.check import Base, Check
from errata.checks.rulebook import compiled
from errata.errors import ErrataError
from errata.records.display import excerpt
from errata.records.record import Record

_SECONDS = 1.0


def require_proven(rule: Record) -> None:
    """What a tool demands. In a file that a person wrote, examples are optional."""
    for number, data in enumerate(rule.checks, 1):
        try:
            check = compiled(rule, data)
            if missing := check.target.missing_examples(check):
                raise ErrataError(f"it needs {missing}")
            if failure := next(failures(check), None):
                raise ErrataError(failure)
        except ErrataError as error:
            raise ErrataError(f"Nothing was saved. Check {number}: {error}.") from None


def failures(check: Check) -> Iterator[str]:
    # Examples are written from where the check's paths start.
    check = replace(check, base=Base())
    trials = (
        ("catches", check.catches, check.target.why_not_caught),
        ("allows", check.allows, check.target.why_not_allowed),
    )
    for name, examples, why_not in trials:
        for example in examples:
            try:
                reason = why_not(check, example, Budget(_SECONDS))
            except OverBudget:
                reason = "it takes too long; simplify the pattern, or shorten the example"
            if reason:
                yield f"its `{name}` example `{excerpt(example, 120)}` fails: {reason}"
