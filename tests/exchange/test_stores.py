"""The tools that keep a store: feedback-memory, both self-improves, auto memory, and plain notes."""

import datetime as dt
import json
import re
from pathlib import PurePosixPath

import pytest

from errata.exchange.importers.auto_memory import _folder_name
from tests.conftest import git, snapshot, write

SNAPSHOT = {
    "version": 1,
    "rules": ["No exclamation marks", "Connect with postgres://app:hunter2x9@db/x"],
    "decisions": [
        {
            "rating": 0,
            "situation": "Reply to a refund",
            "correction": "# Hi\nWe refund.",
            "reason": "Shorter",
        },
        {"rating": -1, "situation": "Name the branch", "correction": None, "reason": None},
    ],
}
RULE = {
    "id": "0b9f6a52-6c1d-4c58-9d0e-3f1a2b3c4d5e",
    "title": "Use the logger",
    "description": "[ARCHIVED] [ARCHIVED] No console.log",
    "context": {"what_was_wrong": "console.log", "what_is_right": "logger.info", "why": "Levels"},
    "metadata": {"file_paths": ["src/**"], "tags": ["logs"], "scope": "project", "project_name": "shop"},
    "examples": [{"bad": "console.log(x)", "good": "logger.info(x)"}, {"good": "logger.warn(x)"}],
    "statistics": {"created_at": "2026-03-04T10:00:00.000Z", "usage_count": 3},
}
LESSON = """---
id: 2026-07-07-{number}
date: 2026-07-07
project: C:\\new\\{project}
category: 도구 실패
status: {status}
related: {related}
resolution: CLAUDE.md: see #12 in C:\\new\\shop\\notes.md
---

## 무슨 일이 있었나
빌드 실패

## 사용자가 진짜 원한 것
A green build

## 교훈
{lesson}

## 해결책 후보
- a script
"""
MANGLINGS = {
    "clean": str.encode,
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "blank lines first": lambda text: f"\n\n{text}".encode(),
}
mangled = pytest.mark.parametrize("saved", MANGLINGS.values(), ids=MANGLINGS)


def lesson(number, text, project="shop", status="open", related=""):
    return LESSON.format(number=number, lesson=text, project=project, status=status, related=related)


def by_title(memory):
    return {record.title: record for record in memory.snapshot().all}


@mangled
def test_feedback_memory_gives_global_standing_rules_and_decisions(memory, errata, home, saved):
    file = write(home / ".feedback-memory/snapshot.json", saved(json.dumps(SNAPSHOT, indent=1)))
    before = snapshot(file.parent)
    assert "secret was masked: 1" in errata("import", file.parent).out
    records = by_title(memory)
    assert {title: (r.always, r.decision, r.scope, r.date) for title, r in records.items()} == {
        "No exclamation marks": (True, "", "global", None),
        "Connect with postgres://app:[masked]@db/x": (True, "", "global", None),
        "Reply to a refund": (False, "edit", "global", None),
        "Name the branch": (False, "reject", "global", None),
    }
    assert records["Reply to a refund"].corrected_text == "# Hi\nWe refund."
    assert all(re.fullmatch(r"[rd]-[0-9a-z]{6}", record.id) for record in records.values())
    assert not any("hunter2" in record.file for record in records.values())
    assert snapshot(file.parent) == before


def test_a_bad_item_is_named_and_the_rest_goes_on(memory, errata, home):
    bad = {"rules": [{}, "Be brief"], "decisions": [{"rating": 7, "situation": "x"}, "text"]}
    ran = errata("import", write(home / "snapshot.json", json.dumps(bad)), "--json")
    assert ran.code == 1
    assert [p["message"].partition(":")[0] for p in ran.json["problems"]] == [
        "rule 1",
        "decision 1",
        "decision 2",
    ]
    assert list(by_title(memory)) == ["Be brief"]


@mangled
def test_a_self_improve_rule_keeps_its_fields(memory, errata, home, project, saved):
    write(home / f"store/rules/{RULE['id']}.json", saved(json.dumps(RULE, indent=2)))
    write(home / f"store/vector-db/{RULE['id']}.json", json.dumps(RULE | {"id": "x", "title": "Stale"}))
    assert errata("import", home / "store").code == 0
    [rule] = memory.snapshot().all
    assert (rule.title, rule.text, rule.status) == ("Use the logger", "No console.log", "archived")
    assert (rule.date, rule.paths, rule.tags, rule.why) == (
        dt.date(2026, 3, 4),
        ("src/**",),
        ("logs",),
        "Levels",
    )
    assert rule.good_example == "logger.info(x)\n\nlogger.warn(x)"
    assert rule.file.startswith(str(project))


def test_another_projects_items_stay_out_of_the_repository(memory, errata, home, project):
    context = {
        "id": "1",
        "project_name": "billing",
        "category": "service",
        "title": "Queue",
        "content": "SQS",
    }
    write(home / "store/contexts/1.json", json.dumps(context))
    write(home / f"store/rules/{RULE['id']}.json", '{"id": "cut off')
    ran = errata("import", home / "store")
    assert (ran.code, "for the project billing: 1" in ran.out, "not JSON" in ran.err) == (1, True, True)
    assert [(r.project, r.text) for r in memory.snapshot().all] == [("billing", "SQS")]
    assert not (project / ".errata").exists()
    assert errata("import", home / "store", "--json").json["added"] == []


def test_no_path_of_a_machine_reaches_a_header(memory, errata, home, project):
    paths = [f"{project.as_posix()}/a.py", "C:\\work\\shop\\src\\b.py", "/Users/me/else/c.py", "/lib/**"]
    file = write(home / "rule.json", json.dumps(RULE | {"metadata": {"file_paths": paths}}))
    assert "`/Users/me/else/c.py` is left out" in errata("import", file).err
    assert memory.snapshot().all[0].paths == ("/a.py", "src/b.py", "/lib/**")


@mangled
def test_the_plugins_lessons_keep_status_links_and_project(memory, errata, project, saved):
    store = project / ".self-improve/records"
    write(store / "2026-07-07-001.md", saved(lesson("001", "Pin Node", status="resolved")))
    write(store / "2026-07-07-002.md", saved(lesson("002", "Pin npm", related="2026-07-07-001, gone")))
    write(store / "2026-07-07-003.md", saved(lesson("003", "Not ours", "blog", "rejected")))
    write(store.parent / "reports/2026-07-08.md", "# A report")
    assert errata("import", store.parent).code == 0
    first, second, third = (by_title(memory)[title] for title in ("Pin Node", "Pin npm", "Not ours"))
    assert len(memory.snapshot().all) == 3
    assert (first.status, first.category, first.date) == ("resolved", "tool-failure", dt.date(2026, 7, 7))
    assert (first.what_happened, first.solution_candidates) == ("빌드 실패", "- a script")
    assert first.resolution == "CLAUDE.md: see #12 in notes.md"
    assert (second.related, second.project) == ((first.id,), "")
    assert (third.status, third.project) == ("archived", "blog")


def test_two_stores_may_use_one_id_and_a_repeated_lesson_is_evidence(memory, errata, home):
    write(home / "a/records/2026-07-07-001.md", lesson("001", "Pin Node"))
    write(home / "a/records/2026-07-07-002.md", lesson("002", "Pin Node"))
    write(home / "b/records/2026-07-07-001.md", lesson("001", "Pin Python"))
    errata("import", home / "a")
    errata("import", home / "b")
    assert sorted(r.title for r in memory.snapshot().all) == ["Pin Node", "Pin Node", "Pin Python"]


def memory_folder(home, root):
    return home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(root)) / "memory"


@mangled
def test_auto_memory_gives_rules_and_context(memory, errata, home, project, saved):
    folder = memory_folder(home, project)
    files = {
        "MEMORY.md": "# Memory\n- [Tests](feedback_tests.md) - no mocks\n- The API is on port 81\n",
        "feedback_tests.md": "---\nname: tests\ndescription: Tests: no mocks\n"
        "metadata:\n  type: feedback\n---\n"
        "Use a real database.\n\n**Why:** Mocks hid a fault. See [[old]].\n**How to apply:** Start one.\n",
        "user_role.md": "---\nname: Role\ntype: user\n---\nNew to Go.\n",
        "old.md": "# Deploys\nOn Fridays.\n",
    }
    for name, text in files.items():
        write(folder / name, saved(text))
    assert errata("import", folder).code == 0
    records = by_title(memory)
    assert {title: (r.kind, r.scope) for title, r in records.items()} == {
        "The API is on port 81": ("rule", "project"),
        "Use a real database.": ("rule", "project"),
        "Role": ("context", "private"),
        "Deploys": ("context", "project"),
    }
    rule = records["Use a real database."]
    assert (rule.why, rule.what_is_right) == ("Mocks hid a fault. See [[old]].", "Start one.")
    assert (rule.when, rule.related) == (("Tests: no mocks",), (records["Deploys"].id,))


def test_auto_memory_of_another_project_is_kept_under_its_name(memory, errata, home, project):
    other = project.with_name("shop-web")
    other.mkdir()
    git(other, "init", "--quiet")
    errata("import", write(memory_folder(home, other) / "old.md", "# Deploys\nOn Fridays.\n"))
    assert [record.project for record in memory.snapshot().all] == ["shop-web"]


@mangled
def test_notes_become_context(memory, errata, home, saved):
    write(
        home / "vault/Queues.md",
        saved("---\ntags: [aws]\ndate: 03/04/2026\n---\nSQS. See [db](sub/db.md).\n"),
    )
    write(home / "vault/sub/db.md", saved("# The database\nPostgres.\n\n## Backups\nNightly.\n"))
    write(home / "vault/.trash/old.md", "Gone")
    write(home / "vault/legacy.md", "caf\xe9".encode("cp1252"))
    ran = errata("import", home / "vault")
    assert ("ambiguous" in ran.err, "legacy.md:1: not imported" in ran.err) == (True, True)
    records = by_title(memory)
    assert records.keys() == {"Queues", "The database"}
    assert records["The database"].text == "Postgres.\n\n## Backups\nNightly."
    assert (records["Queues"].tags, records["Queues"].related) == (("aws",), (records["The database"].id,))


def test_the_sources_are_listed_with_a_command_each(errata, home, project, monkeypatch):
    monkeypatch.setenv("FEEDBACK_MEMORY_DIR", "~/elsewhere")
    monkeypatch.setenv("DATA_DIR", str(write(home / "other-app/x.json", "{}").parent))
    write(home / "elsewhere/snapshot.json", json.dumps(SNAPSHOT))
    write(project / "web/AGENTS.md", "- One\n- Two\n")
    write(project / ".cursorrules", "Be brief")
    write(memory_folder(home, project) / "old.md", "Deploy on Fridays.")
    found = errata("import", "--json").json
    assert {each["format"]: each["new"] for each in found} == {
        "feedback-memory": 4,
        "cursor": 1,
        "instructions": 2,
        "auto-memory": 1,
    }
    assert "import web/AGENTS.md --from instructions" in errata("import").out
    assert not (project / ".errata").exists()


@pytest.mark.parametrize(
    "header",
    [
        '+++\ntitle = "Queues: #1"\ntags = ["aws", "a, b"]\ndate = 2026-03-04T10:00:00Z\nat = 10:00:00\n+++',
        '{\n  "title": "Queues: #1",\n  "tags": ["aws", "a, b"],\n  "date": "2026-03-04",\n  "extra": {}\n}',
        "—\ntitle: Queues: #1\ntags: [aws, 'a, b']\ndate: 2026-03-04\n...",
        "  ---\n  title: Queues: #1\n  tags: [aws, 'a, b']\n  date: 2026-03-04\n  ---",
    ],
)
@mangled
def test_a_header_may_be_toml_json_or_yaml_as_typed(memory, errata, home, saved, header):
    assert errata("import", write(home / "a.md", saved(f"{header}\nSQS.\n\n---\n"))).code == 0
    [note] = memory.snapshot().all
    assert (note.title, note.tags, note.date) == ("Queues: #1", ("aws", "a, b"), dt.date(2026, 3, 4))
    assert note.text == "SQS.\n\n---"


@pytest.mark.parametrize("text", ["{\n  not: JSON\n}\nText", "---\nJust prose.\n---\nText", "+++\nText"])
def test_what_only_looks_like_a_header_is_text(memory, errata, home, text):
    errata("import", write(home / "a.md", text))
    assert [note.text for note in memory.snapshot().all] == [text]


@pytest.mark.parametrize(
    ("text", "cause"), [("+++\ntitle: x\n+++\nText", "not TOML"), ("---\ntitle: x\nText", "never closed")]
)
def test_a_damaged_header_is_named(memory, errata, home, text, cause):
    assert cause in errata("import", write(home / "a.md", text)).err


def test_a_memory_named_by_a_slug_is_titled_by_its_description(memory, errata, home, project):
    text = "---\nname: deploy-window\ndescription: When we deploy\ntype: project\n---\nOn Fridays.\n"
    errata("import", write(memory_folder(home, project) / "deploy-window.md", text))
    assert [(record.title, record.text) for record in memory.snapshot().all] == [
        ("When we deploy", "On Fridays.")
    ]


def test_a_long_path_is_cut_and_hashed_as_the_client_does():
    # Java's String.hashCode of the path, in base 36.
    root = PurePosixPath("/", "b" * 120, "c_" * 50)
    assert _folder_name(root) == f"-{'b' * 120}-{'c-' * 39}-66bcns"


def test_the_memory_of_a_project_with_a_long_path_is_found(errata, home, monkeypatch):
    root = home / ("b" * 120) / ("c" * 100)
    root.mkdir(parents=True)
    git(root, "init", "--quiet")
    monkeypatch.chdir(root)
    folder = write(home / ".claude/projects" / _folder_name(root) / "memory/a.md", "On Fridays.").parent
    assert [each["path"] for each in errata("import", "--json").json] == [str(folder)]
    assert [record["project"] for record in errata("import", folder, "--json").json["added"]] == [""]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("---\nstatus: accepted\n---\n# Use Postgres\nYes.", "open"),
        ("---\nstatus: superseded by 3\n---\n# Use Postgres\nYes.", "archived"),
        ("# Use Postgres\n## Status\nSuperseded by 3\n", "archived"),
    ],
)
def test_a_decision_record_among_notes_keeps_its_status(memory, errata, home, text, status):
    errata("import", write(home / "adr/0001.md", text))
    assert [record.status for record in memory.snapshot().all] == [status]


POST_MORTEM = """---
pattern: manual release
---
# The tag was pushed before the build

## What happened
CI was red.

```sh
# Fix
```

## Lesson
Build first.

## Fix
One script.
"""


@mangled
def test_post_mortems_become_lessons_that_the_report_counts(memory, errata, project, saved):
    for day in ("2026-03-04", "2026-05-06"):
        write(project / f".learnings/{day}-release.md", saved(POST_MORTEM))
    assert errata("import", ".learnings").code == 0
    first, second = sorted(memory.snapshot().all, key=lambda record: record.date)
    assert (first.kind, first.date, second.date) == ("lesson", dt.date(2026, 3, 4), dt.date(2026, 5, 6))
    assert (first.title, first.text) == ("The tag was pushed before the build", "**Lesson**\n\nBuild first.")
    assert ("# Fix" in first.what_happened, first.solution_candidates) == (True, "**Fix**\n\nOne script.")
    assert "manual release" in errata("report").out
    assert "Stale" not in errata("doctor").out


def test_a_list_of_learnings_is_a_lesson_each_and_import_says_how(memory, errata, project):
    text = "# Learnings\n## [LRN-20260304-001] tooling\n### Summary\nUse pnpm here\n"
    text += "## 2026-05-06: Pin Node\nIt broke.\n"
    file = write(project / "docs/mistakes.md", text)
    assert "--from lessons" in errata("import", file, "--dry-run").out
    errata("import", file, "--from", "lessons")
    dates = {title: record.date for title, record in by_title(memory).items()}
    assert dates == {"Use pnpm here": dt.date(2026, 3, 4), "Pin Node": dt.date(2026, 5, 6)}


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("# Outage\n**Date:** March 4, 2026\n## 1. What happened\nIt died.", ["Outage"]),
        ("# Outage\nIncident date: 2026/03/04\n## Timeline\n## 2026-03-04 10:00\nIt died.", ["Outage"]),
        ("# Mistakes\n### 2026-03-04: Clear it\n### 2026-03-04: Kill it\nNow.", ["Clear it", "Kill it"]),
        ("# Outage\nDate - 2026-03-04, for 45 minutes", ["Outage"]),
        ("# Log\n## 2026-03-04\n- The cache is stale", ["The cache is stale"]),
    ],
)
def test_post_mortems_are_found_by_year_and_dated_as_typed(memory, errata, project, text, titles):
    write(project / "postmortems/2026/a.md", text)
    write(project / "postmortems/TEMPLATE.md", "# Title\n## What happened")
    errata("import", "postmortems")
    found = {title: (record.kind, record.date) for title, record in by_title(memory).items()}
    assert found == dict.fromkeys(titles, ("lesson", dt.date(2026, 3, 4)))


@pytest.mark.parametrize("value", [[{"kind": "rule", "title": "Hi"}], {"kind": "rule", "title": "Hi"}])
def test_a_json_document_named_jsonl_is_called_what_it_is(errata, home, value):
    [problem] = errata("import", write(home / "a.jsonl", json.dumps(value, indent=2)), "--json").json[
        "problems"
    ]
    assert "one JSON document" in problem["message"]


def test_a_secret_in_a_title_is_not_kept_in_the_files_name(memory, errata, home):
    secret = "k7qx2mz9vw4rj8tb"
    line = {"kind": "rule", "id": "r-1", "title": f"Set DB_PASS={secret}", "name": f"set-db-pass-{secret}.md"}
    errata("import", write(home / "a.jsonl", json.dumps(line)))
    assert [secret in record.file for record in memory.snapshot().all] == [False]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("outage", "# Outage\n"),
        ("outage", "# Outage\n**Date:** YYYY-MM-DD\n## What happened\n<!-- Say. -->\n## Fix\n- [ ] TODO"),
        ("outage", "# [Title]\n## What happened\n[Describe it]\n## Root cause\n{{cause}}\n\n- **Owner:**"),
        ("ERRORS", "# Errors\n\nFailures go here.\n\n**Areas**: docs | ci\n\n---\n"),
        ("ERRORS", "# Errors\n## Open\n\n*None so far.*"),
        ("ERRORS", "# Errors\n## Status definitions\n- `pending`: not yet fixed"),
        ("LEARNINGS", "# Learnings\n## Entries\n```markdown\n## [LRN-20260304-001] tooling\n```"),
        ("LEARNINGS", "# Learnings\n## [LRN-YYYYMMDD-XXX] category\n### Summary\nOne line on it"),
        ("FEATURE_REQUESTS", "# Requests\n## [FEAT-20260304-001] export\nThe user wants CSV."),
    ],
)
def test_a_stub_or_a_wish_is_no_lesson(errata, project, name, text):
    write(project / f".learnings/{name}.md", text)
    write(project / ".learnings/node.md", "# Pin Node\nIt broke.")
    found = errata("import", ".learnings", "--json").json
    assert ([record["title"] for record in found["added"]], found["remarks"]) == (["Pin Node"], [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("signing", "# Never bypass the signing of commits"),
        ("outage", "# Outage\n## Error\n```\nECONNRESET\n```"),
        ("dates", "# Dates\n## Date format\nThe API takes only YYYY-MM-DD."),
        ("LEARNINGS", "# Learnings\n- The cache is stale after a deploy"),
        ("LEARNINGS", "# Learnings\nThe cache is stale after a deploy, so always clear it."),
        ("LEARNINGS", "# Learnings\n## The cache\nIt is stale after a deploy."),
    ],
)
def test_a_few_words_are_a_lesson(errata, project, name, text):
    write(project / f".learnings/{name}.md", text)
    assert len(errata("import", ".learnings", "--json").json["added"]) == 1


def test_a_lesson_that_was_just_imported_is_not_stale(errata, project):
    text = "## [LRN-20260304-001] tooling\n### Summary\nUse pnpm\n### Details\nIt broke\n### Tags\nnode\n"
    errata("import", write(project / ".learnings/LEARNINGS.md", text))
    assert "Stale" not in errata("doctor").out
