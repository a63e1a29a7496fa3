"""The kinds of fix, lightest first, and which to try next."""

from collections import Counter
from collections.abc import Sequence

from errata.records.record import Record

LADDER = (("rule", "claude_md"), ("review",), ("check",), ("skill",), ("script", "library"), ("mcp",))
_FACTS = ("missing-knowledge", "environment")


def rung(prescription_type: str) -> int:
    """A fix of no known type is taken for the lightest."""
    for number, types in enumerate(LADDER):
        if prescription_type in types:
            return number
    return 0


def type_of(rule: Record) -> str:
    """The kind of fix that a rule is already."""
    if rule.checks:
        return "check"
    return "review" if rule.review else "rule"


def next_fix(failed_types: Sequence[str], records: Sequence[Record]) -> str:
    if not failed_types:
        [(category, _)] = Counter(record.category for record in records).most_common(1)
        return "claude_md" if category in _FACTS else "rule"
    higher = [types[0] for types in LADDER[max(map(rung, failed_types)) + 1 :]]
    # A review is for what no check can see, and only the agent can tell that.
    return next((type for type in higher if type != "review"), "other")
