import datetime as dt

import pytest

from tests.conftest import snapshot, write

RULE = """---
tags: [a, b]  # mine
paths: [web/**]
checks:
  - {target: command, forbid: '^npm '}
---
# Use pnpm

## Why
One lock file.
"""


@pytest.fixture
def rule(project):
    return write(project / ".errata/rules/pnpm.md", RULE)


@pytest.mark.parametrize("shape", ['["{}", "{}"]', "{}, {}", "[{}], [{}]"])
def test_resolved_records_carry_their_fix_and_are_no_longer_recalled(agent, memory, shape):
    ids = [
        agent.save("log", category="environment", lesson="Join the VPN"),
        agent.save("record_decision", task="Explain the VPN", decision="reject"),
    ]
    answer = agent.call("resolve", ids=shape.format(*ids), resolution="A line", prescription_type="CLAUDE.md")
    assert answer.startswith("Resolved 2 records:")
    fixes = {(r.status, r.resolution, r.prescription, r.resolved) for r in map(memory.get, ids)}
    assert fixes == {("resolved", "A line", "claude_md", dt.date.today())}
    assert agent.call("recall_corrections", task="VPN") == "No earlier correction matches this task."


def test_a_forgotten_record_comes_back_byte_for_byte(agent, rule):
    assert 'revise(id="pnpm", status="open")' in agent.call("forget", id="pnpm")
    assert not rule.exists()
    assert "Send `status` alone" in agent.refused("revise", id="pnpm", status="open", clear="title")
    assert not rule.exists()
    assert agent.call("revise", id="pnpm", status="open").endswith("restored from the trash.")
    assert rule.read_bytes() == RULE.encode()


@pytest.mark.parametrize(
    ("arguments", "fields"),
    [
        ({"status": "archived"}, {"status": "archived"}),
        ({"changes": {"tags": "c"}}, {"tags": ("c",), "why": "One lock file."}),
        ({"changes": '{"rule": "Use bun", "always": true}'}, {"title": "Use bun", "always": True}),
        ({"changes": {"file_paths": ["x"], "scope": "project"}}, {"paths": ("x",)}),
        ({"changes": {"description": "New", "why": None, "checks": []}}, {"why": "One lock file."}),
        ({"clear": ["why", "file_paths"]}, {"why": "", "paths": (), "tags": ("a", "b")}),
    ],
)
def test_revise_changes_only_what_it_is_told_and_can_be_undone(agent, memory, rule, arguments, fields):
    assert agent.call("revise", id="pnpm", **arguments).endswith("the earlier version is in the trash.")
    record = memory.get("pnpm")
    assert {name: getattr(record, name) for name in fields} == fields
    assert len(record.checks) == 1
    memory.restore("pnpm")
    assert rule.read_bytes() == RULE.encode()


def test_a_revision_that_changes_nothing_leaves_no_trash(agent, memory, rule):
    assert "nothing new was written" in agent.call("revise", id="pnpm", status="open")
    assert memory.trash.contents() == []


def test_revise_masks_secrets(agent, rule):
    assert "was masked" in agent.call("revise", id="pnpm", changes={"why": "postgres://app:hunter2x@db/x"})
    assert b"hunter2x" not in rule.read_bytes()


def test_an_ambiguous_id_is_refused_with_paths_that_work(agent, project, rule):
    write(project / ".errata/lessons/pnpm.md", "Install pnpm first")
    before = snapshot(project)
    assert ".errata/rules/pnpm.md" in agent.refused("forget", id="pnpm")
    assert snapshot(project) == before
    agent.call("forget", id=".errata/rules/pnpm.md")
    assert not rule.exists()
