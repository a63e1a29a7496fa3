"""A record made from an instruction file says what the file does."""

import re

import pytest

from tests.conftest import write


@pytest.fixture
def imported(errata, project):
    def run(text, name="CLAUDE.md"):
        ran = errata("import", write(project / name, text), "--json")
        assert ran.code == 0, ran.err
        return ran.json["added"]

    return run


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("**Never do these.**\n\n- Drop a column", "Never do these: Drop a column"),
        ("**Never do these.**\n- Drop a column", "Never do these: Drop a column"),
        ("Never do any of the following.\n\n- Drop a column", "Never do any of the following: Drop a column"),
        ("## Migrations\nThings to avoid\n\n- Drop a column", "Migrations: Things to avoid: Drop a column"),
        (
            "## SQL\n- Add an index\n\n**Never do these.**\n- Drop a column",
            "SQL: Never do these: Drop a column",
        ),
        ("Forbidden operations.\n\n- Drop a column", "Forbidden operations: Drop a column"),
        ("# Things that break production\n- Drop a column", "Things that break production: Drop a column"),
        ("Do not:\n- Rename a table\n\nAlso:\n- Drop a column", "Do not: Also: Drop a column"),
        ("Don't\n```\nx\n```\n- Drop a column", "Don't: Drop a column"),
        ("Never run any of them in CI.\n\n- Drop a column", "Never run any of them in CI: Drop a column"),
        ("It hurt. Please don't.\n\n- Drop a column", "It hurt. Please don't: Drop a column"),
        ("Ask first\n- Add a table\n- Add a key\n- Drop a column", "Ask first: Drop a column"),
        ("Never commit secrets here.\n\n- Drop a column", "Drop a column"),
        ("<details><summary><b>Forbidden</b></summary>\n\n- Drop a column", "Forbidden: Drop a column"),
        ("NEVER\n- Drop a column", "NEVER: Drop a column"),
        ("Do not:\n\n- Rename a table\n\n```sql\nALTER\n```\n\n- Drop a column", "Do not: Drop a column"),
        ("Do not:\n\n```sql\nALTER\n```\n\n- Drop a column", "Do not: Drop a column"),
        ("Do not:\n\n- Rename a table\n\n* Drop a column", "Do not: Drop a column"),
        ("Do:\n- Add a table\nDon't:\n- Drop a column", "Don't: Drop a column"),
        ("- **Do:**\n- Add a table\n- **Don't:**\n- Drop a column", "Don't: Drop a column"),
        ("Never:\n\nIn CI:\n- Skip a test\n\nIn SQL:\n- Drop a column", "Never: In SQL: Drop a column"),
        ("## ❌\n- Drop a column", "❌: Drop a column"),
        ("# Anti-patterns\n- Drop a column", "Anti-patterns: Drop a column"),
        ("# Niemals\n- Drop a column", "Niemals: Drop a column"),
        ("<never_do>\n\n- Drop a column\n\n</never_do>", "never do: Drop a column"),
        ("> **Forbidden**\n\n1. Drop a column\n2. Rename a table", "Forbidden: Drop a column"),
        ("## Data\nNever do these:\n### SQL\n- Drop a column", "Data: Never do these: SQL"),
        (
            "## Never\n### Postgres\nIn production:\n- Drop a column",
            "Never: Postgres",
        ),
    ],
)
def test_a_rule_keeps_its_negation(imported, text, title):
    assert [record["title"] for record in imported(text) if "Drop" in str(record)] == [title]


@pytest.mark.parametrize(
    "text",
    [
        "Never do the following:\nDrop a column\nRename a table",
        "**Never do these**\n\nDrop a column.\n\nRename a table.",
        "## SQL\nDo not:\n\n- Rename a table\n\nWe learned that in May.\n\n- Drop a column",
        "## SQL\n- Drop a column\n- Remove a table\n\nNever do any of the above.",
        "Things to avoid\nDrop a column\nRename a table",
        "Do not:\n- Rename a table\n\n> Note: ask first\n\n- Drop a column",
        "- Never:\n  - Drop a column",
        "Never migrate unless:\n- Drop a column is approved\n- It is Monday",
    ],
)
def test_a_ban_whose_reach_is_unclear_stays_with_its_text(imported, text):
    [record] = [record for record in imported(text) if "Drop" in str(record)]
    whole = f"{record['title']} {record['text']}"
    assert (
        any(ban in whole for ban in ("Never", "Do not", "avoid")),
        record["title"].endswith("Drop a column"),
    ) == (True, False)


def test_a_ban_ends_at_the_next_label_or_heading(imported):
    text = "Don't:\n- Use var\n\nDo:\n- Use let\n\nAvoid:\n- Use eval\n## Tests\n- Use pytest"
    titles = [record["title"] for record in imported(text)]
    assert titles == ["Don't: Use var", "Do: Use let", "Avoid: Use eval", "Tests: Use pytest"]


@pytest.mark.parametrize(
    "above", ["", "## Keys\n", "## Rules for the release\n", "Always rotate like this:\n"]
)
@pytest.mark.parametrize(
    "steps",
    [
        "1. Make a new key\n2. Wait a day\n3. Delete the old key",
        "1) Make a new key\n\n1) Wait a day\n\n1) Delete the old key",
        "1. Make a new key\n\n```\nkeygen\n```\n\n2. Wait a day\n\nIt spreads.\n\n3. Delete the old key",
        "- First make a new key\n- Then wait a day\n- Finally delete the old key",
    ],
)
def test_steps_stay_one_record_in_their_order(imported, above, steps):
    [record] = imported(above + steps)
    assert record["text"] == steps


@pytest.mark.parametrize(
    "text",
    [
        "- First, make a new key\n- Wait a day\n- Delete the old key",
        "Do these in order:\n\n- Make a new key\n- Wait a day\n- Delete the old key",
        "## Release steps\n- Make a new key\n- Wait a day\n- Delete the old key",
        "## Keys\n**1.** Make a new key\n\n**2.** Wait a day\n\n**3.** Delete the old key",
        "## Keys\n### 1. Make a new key\nBy hand.\n### 2. Wait a day\n### 3. Delete the old key",
    ],
)
def test_steps_that_are_no_numbered_list_stay_one_record_too(imported, text):
    [record] = imported(text)
    assert re.search("(?s)new key.*Wait a day.*old key", record["text"])


def test_a_workflow_of_cline_is_no_list_of_rules(imported):
    [record] = imported("Bump the version.\nPush the tag.\n", ".clinerules/workflows/release.md")
    assert (record["kind"], record["text"]) == ("context", "Bump the version.\nPush the tag.")


def test_a_nested_file_of_rules_applies_to_its_folder(imported):
    assert [record["paths"] for record in imported("Use zod.", "api/.cursorrules")] == [["api/**"]]


def test_the_colours_of_a_terminal_are_left_out(imported):
    assert [record["title"] for record in imported("\x1b[32m- Use tabs\x1b[0m")] == ["Use tabs"]


def test_what_is_no_rule_stays_together_and_is_not_standing(imported):
    text = """---
alwaysApply: true
---
# Shop
You are an expert in TypeScript.

## Layout
- `src/` - the code
- `docs/` - the manual

### Stack
- Next.js 15
- Postgres

## Pull request template
- Describe [what changed]
- Link the issue

## Style
- Use tabs
- Keep functions short

### Never log a password
It ends up in Sentry.
"""
    records = imported(text, ".cursor/rules/a.mdc")
    assert [(record["kind"], record["title"], record["always"]) for record in records] == [
        ("rule", "Style: Use tabs", True),
        ("rule", "Style: Keep functions short", True),
        ("rule", "Style: Never log a password", True),
        ("context", "Shop", False),
        ("context", "Shop: Layout", False),
        ("context", "Shop: Pull request template", False),
    ]
    assert records[4]["text"].endswith("- `docs/` - the manual\n\n**Stack**\n\n- Next.js 15\n- Postgres")


def test_a_title_gets_to_its_rule_below_five_headings(imported):
    headings = [
        "Backend services",
        "Never in production",
        "Payments and refunds",
        "Database access",
        "Queries",
    ]
    text = "".join(f"{'#' * level} {heading}\n" for level, heading in enumerate(headings, 2))
    [rule] = imported(text + "- Use raw SQL")
    assert rule["title"] == "Never in production: Database access: Queries: Use raw SQL"
    assert rule["when"] == [" > ".join(headings)]


def test_steps_that_are_headings_stay_together(imported):
    [record] = imported("## Keys\n### 1. Make a new key\nRun `keygen`.\n### 2. Wait a day\nUse a timer.")
    assert record["text"] == "**1. Make a new key**\n\nRun `keygen`.\n\n**2. Wait a day**\n\nUse a timer."


@pytest.mark.parametrize("line", ["~~Always use tabs~~", "~~Always use tabs.~~ (no longer)"])
def test_what_is_struck_out_is_no_rule(imported, line):
    added = imported(f"## Rules\n- Never use var\n- {line}\n")
    assert [record["title"] for record in added if record["kind"] == "rule"] == ["Never use var"]


@pytest.mark.parametrize(
    ("above", "title"),
    [
        ("", "From AGENTS.md:"),
        ("## Keys\n", "Keys:"),
        ("## Keys\nOnce a year:\n", "Keys: Once a year:"),
    ],
)
def test_steps_that_are_worded_as_rules_are_one_rule_in_their_order(imported, errata, above, title):
    steps = "1. Always make a new key\n2. Never use it for a day\n3. Always delete the old key"
    [record] = imported(above + steps, "AGENTS.md")
    assert (record["kind"], record["title"], record["text"]) == ("rule", title, steps)
    assert "Stale" not in errata("doctor").out


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("## Rules\n1. Always write tests\n2. Always sign commits", 2),
        ("## Go\n1. Always use tabs\n2. Never panic\n3. Prefer short names", 3),
        ("## Entities\n1. Must have an id\n2. Names must be singular", 2),
        ("## Git rules\n1. Always branch from main\n2. Always rebase on it", 1),
        ("## Rules\n1. Always back up first\n2. Always migrate", 1),
        ("## Schema\n1. Always back up\n2. Never skip the dry run", 1),
    ],
)
def test_numbered_rules_stand_apart_only_if_their_order_cannot_matter(imported, text, count):
    assert [record["kind"] for record in imported(text)] == ["rule"] * count


@pytest.mark.parametrize(
    "items",
    [
        ("不要使用全局变量", "必须编写测试"),
        ("関係のない変更はコミットしない。", "テストを必ず追加する。"),
    ],
)
def test_a_ban_without_spaces_is_no_label_for_the_next_item(imported, items):
    added = imported("## Rules\n" + "".join(f"- {item}\n" for item in items))
    assert tuple(record["title"] for record in added) == items


@pytest.mark.parametrize("ban", ["Never edit these by hand", "Do not change this.", "Never do these."])
def test_an_item_that_may_point_either_way_keeps_its_list_together(imported, ban):
    items = f"- Keep stubs in gen/\n- {ban}\n- Run the tests"
    assert [record["text"] for record in imported(f"## Rules\n{items}")] == [items]


def test_a_number_before_a_no_break_space_starts_an_item(imported):
    [record] = imported("## Keys\n1. Make a new key\n2.\xa0Wait a day\n3. Delete the old key")
    assert record["text"] == "1. Make a new key\n2. Wait a day\n3. Delete the old key"


def test_a_line_with_an_include_is_no_label(imported):
    added = imported("## Rules\nSee @docs/style.md for more\n- Use tabs")
    assert [record["title"] for record in added if record["kind"] == "rule"] == ["Use tabs"]
