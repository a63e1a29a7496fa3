"""A file that looks as if it meant something is read that way, or reported."""

import pytest
import yaml

from errata.records.display import gist
from errata.records.links import link_target
from errata.records.reading import read
from errata.records.writing import edit

CHECK = "checks:\n  - target: command\n    forbid: {}"
RULE = f"---\n{CHECK.format('^npm')}\n---\n# Use pnpm\n"


def read_text(text, kind="rule", name="a"):
    return read(text.encode(), kind, f"{name}.md")


def with_header(header, kind="rule"):
    return read_text(f"---\n{header}\n---\n# Use pnpm\n", kind)


@pytest.mark.parametrize(
    ("header", "remedy"),
    [
        ("chekcs:\n  - target: command", "Did you mean `checks`?"),
        ("alway: true", "Did you mean `always`?"),
        ("pathes: src/**", "Did you mean `paths`?"),
        ("wehn: a", "Did you mean `when`?"),
        ("supercedes: a", "Did you mean `supersedes`?"),
        ("command: git push", "Did you mean `commands`?"),
        ("alwaysApply: true", "Did you mean `always`?"),
        ("until: 2031-01-01", "Did you mean `expires`?"),
        ("enabled: false", "write `status: archived`"),
        ("disabled: yes", "write `status: archived`"),
        ("superseded_by: b", "write `status: archived`"),
        ("forbid: ^npm", "put it below `checks:`"),
        ("commands: ^git (commit|push)", "takes no pattern"),
        ("kind: lesson", "move the file"),
        ("state: archived", "write `status: archived`"),
        ("skip: true", "write `status: archived`"),
        ("end_date: 2031-01-01", "Did you mean `expires`?"),
        ("action: warn", "put it below `checks:`"),
        ("exclude: tests/**", "with a `!` before it"),
        ("private: true", "--private"),
        ("private: yes", "--private"),
        ("visibility: Personal", "--private"),
        ("scope: global", "--global"),
        ("scope: user", "--global"),
        ("global: true", "--global"),
        ("scope: src/**", "Did you mean `paths`?"),
        ("draft: true", "write `status: archived`"),
        ("wip: yes", "write `status: archived`"),
        ("enforced: false", "write `status: archived`"),
        ("trigger: always_on", "write `always: true`"),
        ("event: bash\npattern: rm -rf", "errata import"),
        ("pattern: ^npm install", "as `forbid`"),
        ("pattern: rm\\s+-rf", "as `forbid`"),
        ("regex: npm", "put it below `checks:`"),
    ],
)
def test_what_would_be_ignored_is_reported_while_the_record_works(header, remedy):
    record, (problem,) = with_header(header)
    assert (record.title, problem.line) == ("Use pnpm", 2)
    assert remedy in problem.message


@pytest.mark.parametrize(
    "header",
    [
        "created: 2026-01-01\nupdated: 1\nauthor: a\ndescription: b\nreviewer: c\ndata: d\ntype: note",
        "enabled: true\ndeprecated: false\nkind: rule",
        "scope: project\ndraft: false\nprivate: no\npattern: manual *release*\nevent: launch",
        "enabled: false\nstatus: archived",
    ],
)
def test_what_is_meant_as_it_stands_is_left_in_peace(header):
    assert with_header(header)[1] == ()


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        (f"---\ncreated: 1\n---\n{RULE}", "second header"),
        (f"---\ntags: a\n---\n\n{RULE}", "second header"),
        (f"```markdown\n{RULE}```\n", "code fence"),
        ("> " + RULE.replace("\n", "\n> "), "remove the `>`"),
        (f"# Use pnpm\n\nBecause.\n\n```yaml\n{CHECK.format('^npm')}\n```\n", "move them into the header"),
        ("---\nalways: true\n---\n# {{title}}\n", "_template.md"),
        ("_" * 70 + "\n\n## id: a always: true\n\n# Use pnpm\n", "mdformat-frontmatter"),
        ("# <% tp.file.title %>\n", "_template.md"),
        ("# {{date}} {{title}}\n", "_template.md"),
        ("```markdown\n# Use pnpm\n```\n", "code fence"),
        ("Here it is:\n\n```markdown\n---\nalways: true\n---\n# Use pnpm\n```\n", "only text"),
        ("---\ncreated: 1\n---\n---\naliases: [a]\nalways: true\n---\n# Use pnpm\n", "only text"),
        ("# Use pnpm\n\nstatus: archived\n", "only text"),
        ("--\npaths: src/**\n--\n# Use pnpm\n", "only text"),
        ('{\n  "always": true\n}\n# Use pnpm\n', "only text"),
    ],
)
def test_a_header_that_is_not_where_it_counts_is_reported(text, remedy):
    (problem,) = read_text(text)[1]
    assert remedy in problem.message


@pytest.mark.parametrize(
    "text",
    [
        "Always: run the tests.\nStatus: open\nPaths: keep them short",
        "```yaml\non:\n  push:\n    paths: src/**\n```",
        "<!--\nalways: true\n-->",
    ],
)
def test_prose_code_and_comments_are_taken_for_no_header(text):
    assert read_text(f"# Use pnpm\n\n{text}\n")[1] == ()


@pytest.mark.parametrize("sort_keys", [True, False])
@pytest.mark.parametrize("flow", [False, None])
def test_a_list_that_pyyaml_wrote_once_is_read_in_both_places(sort_keys, flow):
    paths = ["src/**", "*.ts"]
    header = {
        "paths": paths,
        "checks": [{"paths": paths, "target": "edit"}, {"allows": ["a"], "paths": paths}],
    }
    record, problems = with_header(yaml.safe_dump(header, sort_keys=sort_keys, default_flow_style=flow))
    assert [record.paths, *(check["paths"] for check in record.checks)] == [("src/**", "*.ts")] * 3
    assert problems == ()


def test_aliases_cannot_make_a_header_grow_past_its_limit():
    record, (problem,) = with_header("a: &x " + "y" * 30_000 + "\ntags: *x" * 3)
    assert record is None and "64 KB" in problem.message


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("a\n<!-- b -->\nc", "a\nc"),
        ("a\n%% b %%\nc", "a\nc"),
        ("- a\n- <!-- b -->\n- c <!-- d -->", "- a\n- c"),
        ("a\n%%\n## Why\nb\n%%\nc", "a\nc"),
        ("<!-- a --> b", "b"),
        ("Never leave <!-- TODO --> in a page.", None),
        ("Write `<!-- a -->`", None),
        ("```html\n<!-- a -->\n```", None),
        ('printf("100%%") and 5 %% 2', None),
    ],
)
def test_what_is_commented_out_is_left_out(typed, text):
    record, _ = read_text(f"%% draft %%\n# T\n{typed}\n")
    assert (record.title, record.text, record.why, record.notes) == ("T", text or typed, "", "")


def test_a_comment_that_an_earlier_version_saved_as_text_is_still_text():
    record, _ = read_text("---\nid: r-7k3m9q\n---\n# Start with <!-- x -->\n\n<!-- by hand -->\nAlways.")
    assert (record.title, record.text) == ("Start with <!-- x -->", "Always.")


@pytest.mark.parametrize(
    ("name", "typed", "title"),
    [
        ("Never deploy on Fridays", "## Overview\nIt breaks.", "Never deploy on Fridays"),
        ("never-deploy-on-fridays", "## Why\nIt breaks.", "never deploy on fridays"),
        ("Never deploy on Fridays", "## What broke\nAll.", "Never deploy on Fridays"),
        ("my notes", "## Use tabs in Go\nAlways.", "Use tabs in Go"),
        ("overview-7k3m9q", "# Overview\nIt sells candles.", "Overview"),
        (
            "a",
            "Deploy on Fridays\nonly after the owner agrees.\nAsk.",
            "Deploy on Fridays only after the owner agrees.",
        ),
        ("a", "- Deploy on Fridays,\n  Bob says, never\n- Be kind", "Deploy on Fridays, Bob says, never"),
        ("a", "Use tabs\nNever spaces", "Use tabs"),
        ("a", "Rebase what is on\nGitHub with care.", "Rebase what is on GitHub with care."),
        ("a", "Drop the table.\nBut ask first.", "Drop the table. But ask first."),
        ("a", "#tooling #js\n\nUse pnpm", "Use pnpm"),
        ("a", "> [!NOTE]\n> Use pnpm", "Use pnpm"),
        ("a", "#Tabs", "Tabs"),
        ("Never deploy on Fridays", "# Why\nIt breaks.", "Never deploy on Fridays"),
    ],
)
def test_the_title_is_what_its_author_would_call_the_title(name, typed, title):
    assert read_text(typed, name=name)[0].title == title


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        ("---\nstatus: accepted\n---\n# T", "open"),
        ("---\nstatus: superseded by ADR-0003\n---\n# T", "archived"),
        ("---\nstatus: Proposed\n---\n# T", "archived"),
        ("# T\n## Status\nIn review", "archived"),
        ("# 1. T\n\n## Status\n\nSuperseded by 3\n\n## Context\nAccepted practice", "archived"),
        ("# 1. T\n\n## Status\n\nAccepted\n\nSuperceded by [3. U](0003-u.md)", "archived"),
        (
            "# 3. U\n\n## Status\n\nAccepted\n\nSupersedes [1. T](0001-t.md)\n\n## Options\nRejected: x",
            "open",
        ),
        ("# T\n\n* **Status:** deprecated", "archived"),
        ("# T\n\n> Status: Superseded by [ADR 7](0007.md).", "archived"),
        ("# T\n\n> Superseded by [ADR 7](0007.md).\n\n## Status\nAccepted", "archived"),
        ("# T\n\n## Options\nSuperseded by newer tools, make is out.", "open"),
        ("# T\n## Status\n~~Accepted~~ Superseded by 5", "archived"),
        ("# T\n## Status\nAccepted (superseded by ADR-7)", "archived"),
        ("# T\n## Status\nAccepted, partly superseded by 7", "open"),
        ("# T\n## Status\nAccepted. Superseded ADR-2", "open"),
        ("# T\n## Status\n2024-01-02 Deprecated", "archived"),
        ("# T\n## Status\nThis ADR is superseded by 5", "archived"),
        ("# T\n## Status\nSuperseded by 5\n\nAmended by 4", "archived"),
        ("T\n===\nStatus\n---\nSuperseded\n\nContext\n---\nAccepted practice", "archived"),
        ("# T\n## Status: Superseded", "archived"),
        ("# T\n\n| Status | Superseded |\n|--|--|", "archived"),
        ("---\nstatus: open\n---\n# T\n## Status\nSuperseded", "open"),
    ],
)
def test_an_architecture_decision_has_the_status_that_it_states(typed, status):
    record, problems = read_text(typed, "decision")
    assert (record.status, problems) == (status, ())


@pytest.mark.parametrize(
    ("before", "changes", "after"),
    [
        (
            "paths:\n# old\n- a # one\n# new\n- b # two\n# - c",
            {"paths": ("b", "d", "a")},
            "paths:\n# new\n- b # two\n- d\n# old\n- a # one\n# - c",
        ),
        ("when:\n  # on a\n  - a\n  - b # two", {"when": ("b",)}, "when:\n  - b # two\n  # on a"),
        ("checks:\n  # why\n  - no npm", {"checks": ({"forbid": "a"},)}, "checks:\n  - forbid: a\n  # why"),
        ("tags: [\n  a, # one\n  b # two\n]", {"tags": ("b", "c")}, "tags:\n  - b # two\n  - c"),
        (
            "checks:\n  # npm\n  - forbid: a # why\n  # yarn\n  - forbid: b # too",
            {"checks": ({"forbid": "a"}, {"forbid": "c"})},
            "checks:\n  # npm\n  - forbid: a # why\n  # yarn\n  # too\n  - forbid: c",
        ),
    ],
)
def test_comments_stay_with_their_items(before, changes, after):
    data = f"---\n{before}\n---\n# Use pnpm\n".encode()
    assert edit(data, with_header(before)[0], changes).decode() == f"---\n{after}\n---\n# Use pnpm\n"


def test_the_line_of_an_architecture_decision_says_what_was_decided():
    record, _ = read_text(
        "# 1. Database\nDate: 2026-01-01\n## Decision\n\nUse Postgres.\n## Costs\nx", "decision"
    )
    assert gist(record) == "1. Database (decided): Use Postgres."


def test_the_line_of_a_title_that_announces_a_list_holds_the_list():
    assert gist(read_text("Never do these:\n- rebase\n- squash")[0]) == "Never do these: - rebase - squash"


@pytest.mark.parametrize(
    ("typed", "name"), [('[a](old.md "The old one")', "old"), ("[a](old%20(1).md)", "old (1)")]
)
def test_a_markdown_link_may_have_a_title_or_parentheses(typed, name):
    assert list(map(link_target, with_header(f"supersedes: {typed}")[0].supersedes)) == [name]


def test_saved_text_that_looks_like_a_key_is_not_reported():
    data = edit(b"# Use pnpm\n", read_text("# Use pnpm\n")[0], {"why": "status: archived"})
    record, problems = read(data, "rule", "a.md")
    assert (record.why, problems) == ("status: archived", ())


def test_a_windows_path_in_a_patterns_name_is_no_regular_expression():
    record, problems = with_header(r"pattern: writes to C:\src\build")
    assert (record.pattern, problems) == (r"writes to C:\src\build", ())
