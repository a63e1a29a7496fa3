import datetime as dt

import pytest

from errata.errors import ErrataError
from errata.records.validation import validated


@pytest.mark.parametrize(
    ("kind", "field", "given", "stored"),
    [
        ("rule", "tags", ["#a #b", " a ", "", None, "C#", "issue #12"], ("a", "b", "C#", "issue #12")),
        ("rule", "tech_stack", 3.11, ("3.11",)),
        ("rule", "when", "a, b", ("a, b",)),
        ("rule", "related", ["[r-1]"], ("r-1",)),
        ("rule", "why", None, ""),
        ("rule", "why", " as typed\n", " as typed\n"),
        ("rule", "pattern", " lock\nfiles ", "lock files"),
        ("rule", "date", dt.datetime(2026, 1, 2, 3), dt.date(2026, 1, 2)),
        (
            "rule",
            "checks",
            {"forbid": "a", "catches": "a", "unless": None},
            ({"forbid": "a", "catches": ("a",)},),
        ),
        ("rule", "checks", [{}, {"allows": [""]}], ()),
        ("decision", "decision", "Rejected", "reject"),
        ("lesson", "category", "지식 부족", "missing-knowledge"),
        ("context", "category", "anything", "anything"),
    ],
)
def test_a_value_is_stored_in_one_spelling(kind, field, given, stored):
    assert validated(kind, {field: given}) == {field: stored}


@pytest.mark.parametrize(
    ("kind", "values", "remedy"),
    [
        ("rule", {"title": " "}, "Give one sentence"),
        ("rule", {"id": "x"}, "has no field `id`. It has: title"),
        ("lesson", {"checks": []}, "has no field `checks`"),
        ("rule", {"status": "done"}, "one of open, resolved, archived"),
        ("rule", {"always": "yes"}, "takes bool"),
        ("rule", {"date": "today"}, "takes a date"),
        ("rule", {"checks": ["npm"]}, "Each check is an object"),
        ("lesson", {"category": "oops"}, "one of misunderstanding"),
    ],
)
def test_a_bad_value_is_refused_with_what_to_send(kind, values, remedy):
    with pytest.raises(ErrataError, match=remedy):
        validated(kind, values)
