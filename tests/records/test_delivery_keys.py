"""The header keys that say when a record comes, and the check values that are not text."""

import datetime as dt

import pytest

from errata import ErrataError, Record
from errata.records.reading import read
from errata.records.validation import validated
from errata.records.writing import render
from errata.store.cache import from_json, to_json

RULE = {
    "pattern": "console.log($$$A)",
    "not": {"inside": {"kind": "catch_clause", "stopBy": "end"}},
    "any": [{"regex": "^a: #\\d'$"}, {"nthChild": {"position": 1, "reverse": True}}, {"regex": "1"}],
    "has": {"pattern": "if ($A) {\n  $B\n}"},
}


def with_header(header):
    return read(f"---\n{header}\n---\n# Title\n".encode(), "rule", "r.md")


def test_they_come_back_from_a_file_and_from_the_cache():
    given = {
        "commands": ["git commit", "gh pr create"],
        "review": True,
        "source": "docs/CLAUDE.md",
        "expires": "2031-01-31",
        "checks": [{"target": "code", "rule": RULE, "runners": "true", "cwd": "web/**"}],
    }
    record = Record("rule", "Title", "r-1", file="r.md", **validated("rule", given))
    assert record.expires == dt.date(2031, 1, 31)
    assert record.checks == ({"target": "code", "rule": RULE, "runners": True, "cwd": ("web/**",)},)
    assert read(render(record), "rule", "r.md") == (record, ())
    assert from_json(to_json(record)) == record


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("rule: {kind: call, has: {pattern: x}}", {"kind": "call", "has": {"pattern": "x"}}),
        ("rule:\n      kind: call  # why\n      regex: no", {"kind": "call", "regex": "no"}),
        ("rule: {a: &x [1], b: *x}", "{a: &x [1], b: *x}"),
        ("rule: " + "{a: " * 99 + "}" * 99, "{a: " * 99 + "}" * 99),
    ],
)
def test_a_rule_is_a_mapping_if_it_is_a_plain_tree(typed, value):
    record, _ = with_header(f"checks:\n  - target: code\n    {typed}\n    language: ts")
    assert record.checks == ({"target": "code", "rule": value, "language": "ts"},)


def test_tools_take_and_change_them(agent, memory):
    id = agent.save("add_rule", title="Add a changeset", commands=["git commit"], expires="2999-01-01")
    agent.call("revise", id=id, changes={"review": True, "expires": "2999-02-02"}, clear=["commands"])
    record = memory.get(id)
    assert (record.commands, record.review, record.expires) == ((), True, dt.date(2999, 2, 2))


def test_a_day_that_is_no_date_is_refused():
    with pytest.raises(ErrataError, match="YYYY-MM-DD"):
        validated("rule", {"expires": "soon"})
