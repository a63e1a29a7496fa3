import os
import time

import pytest

from errata.store.journal import DAY
from tests.conftest import snapshot, write

CHECK = "checks: [{target: command, forbid: npm}]"


@pytest.fixture
def rule(project):
    def write_one(name, text, header=""):
        return write(project / f".errata/rules/{name}.md", f"---\nid: {name}\n{header}\n---\n{text}\n")

    return write_one


@pytest.fixture
def watched_for(memory, monkeypatch):
    """As if the rules had been written, and first seen here, that many days ago."""

    def watch(days):
        then = time.time() - days * DAY
        with monkeypatch.context() as patch:
            patch.setattr("time.time", lambda: then)
            records = memory.search()
            memory.journal.note("watched", records)
        for record in records:
            os.utime(record.file, (then, then))

    return watch


def open_ids(memory):
    return sorted(record.id for record in memory.search(status="open"))


def test_a_dry_run_changes_no_byte_and_a_real_one_can_be_undone(agent, memory, project, rule, watched_for):
    rule("a", "Use pnpm", "tags: [x]")
    rule("b", "use pnpm.", "tags: [y]\nalways: true")
    rule("idle", "Sort imports")
    watched_for(100)
    agent.call("list_memory")
    folders = (project, memory.settings.state, memory.settings.home)
    before, records = snapshot(*folders), snapshot(project)
    assert agent.call("prune_rules").splitlines() == [
        "Would merge, as identical:",
        "[b] into [a] Use pnpm",
        "Would archive, as unused:",
        "[idle] Sort imports",
        "Nothing was changed; to do it, call again with dry_run=false.",
    ]
    assert snapshot(*folders) == before
    agent.call("prune_rules", dry_run=False)
    assert (open_ids(memory), memory.get("a").tags, memory.get("a").always) == (["a"], ("x", "y"), True)
    for id in ("a", "b", "idle"):
        memory.restore(id)
    assert snapshot(project) == records


def test_standing_checked_delivered_and_new_rules_are_never_unused(agent, memory, rule, watched_for):
    rule("standing", "Be brief", "always: true")
    rule("checked", "No npm", CHECK)
    rule("used", "Name constraints")
    rule("idle", "Sort imports")
    watched_for(100)
    os.utime(rule("cloned", "Wrap errors"), (1e9, 1e9))
    agent.call("find_rules", query="name constraints")
    assert agent.call("prune_rules", delete_unused_days=101) == "Nothing to prune."
    agent.call("prune_rules", dry_run=False, delete_unused_days=99)
    assert open_ids(memory) == ["checked", "cloned", "standing", "used"]


def test_a_rule_that_was_brought_back_is_not_pruned_again(agent, rule, watched_for):
    rule("idle", "Sort imports")
    watched_for(100)
    assert "Archived, as unused" in agent.call("prune_rules", dry_run=False)
    agent.call("revise", id="idle", status="open")
    assert agent.call("prune_rules") == "Nothing to prune."


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("Use tabs, not spaces",), ("Use spaces, not tabs",)),
        (("Use git branch -d",), ("Use git branch -D",)),
        (("No npm", CHECK), ("No npm", CHECK)),
        (("No npm", CHECK), ("No npm", "tags: [x]")),
        (("Add types", "paths: ['src/**']"), ("Add types", "paths: ['**/*.py', '!src/old/**']")),
    ],
)
def test_rules_that_only_look_alike_are_listed_and_left_alone(agent, project, rule, one, other):
    rule("a", *one)
    rule("b", *other)
    before = snapshot(project)
    assert agent.call("prune_rules", dry_run=False).startswith("Similar, but")
    assert snapshot(project) == before


def test_the_threshold_decides_what_is_similar(agent, rule):
    rule("a", "Run the linter before each commit")
    rule("b", "Run the linter before each release")
    assert agent.call("prune_rules") == "Nothing to prune."
    assert "Similar, but" in agent.call("prune_rules", similarity_threshold=0.3)


def test_with_a_model_a_paraphrase_is_similar(minilm, agent, rule):
    rule("a", "Keep replies short")
    rule("b", "Answer briefly and concisely")
    rule("c", "Index every foreign key")
    heading, pair = agent.call("prune_rules", similarity_threshold=0.25).splitlines()
    assert heading.startswith("Similar") and "[a]" in pair and "[b]" in pair


@pytest.mark.parametrize("in_git", [True, False])
def test_stale_paths_and_links_are_named(project, home, rule, open_memory, connect, in_git):
    if not in_git:
        (project / ".git/HEAD").unlink()
    write(project / "db/a.sql", "")
    rule("live", "Name constraints", "paths: [db/*.sql]\nrelated: [moved]")
    rule("moved", "Wrap errors", "paths: [api/**]")
    rule("orphan", "Sort imports", "related: [r-gone]")
    rule("shelved", "Be brief", "paths: [api/**]\nstatus: archived")
    write(home / ".errata/rules/go.md", "---\npaths: ['*.go']\n---\nRun gofmt")
    assert connect(open_memory()).call("prune_rules").splitlines() == [
        "Would remove links to records that are gone:",
        "[orphan] r-gone",
        "Stale, and left alone:",
        ".errata/rules/moved.md:1: [moved] its paths match no file (api/**); update or archive it",
        "Nothing was changed; to do it, call again with dry_run=false.",
    ]


def test_pruning_removes_only_the_links_that_lead_nowhere(errata, memory, rule):
    rule("kept", "Wrap errors")
    rule("a", "Sort imports", "related: [gone, kept]\nsupersedes: [older]\nstatus: archived")
    rule("b", "Name constraints", 'related: ["[[gone]]"]')
    assert "prune --apply" in errata("doctor").out
    errata("prune", "--apply")
    assert [(memory.get(id).related, memory.get(id).supersedes) for id in "ab"] == [(("kept",), ()), ((), ())]
    assert "gone" not in errata("doctor").out


def test_a_link_to_a_file_that_does_not_read_stays(errata, project, rule):
    rule("a", "Use pnpm", "supersedes: [r-7k3m9q]")
    write(project / ".errata/rules/use-yarn-7k3m9q.md", "<<<<<<< HEAD\n")
    before = snapshot(project)
    errata("prune", "--apply")
    assert snapshot(project) == before


def test_an_expired_record_is_named(errata, rule):
    rule("freeze", "No deploys", "expires: 2025-01-31")
    for command in ("doctor", "prune"):
        assert "[freeze] expired after 2025-01-31" in errata(command).out
    assert "[freeze] No deploys (2025-01-31)" in errata("report").out
