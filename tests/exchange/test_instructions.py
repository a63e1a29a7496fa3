"""Instruction files, and what holds for every import."""

import pytest

from errata import Record
from tests.conftest import git, snapshot, write

SPLITS = [
    ("# Shop\n- Use pnpm\n- Be brief", [("Use pnpm", ""), ("Be brief", "")]),
    ("## Go\n* Use tabs\n## Python\n• Use spaces", [("Go: Use tabs", ""), ("Python: Use spaces", "")]),
    ("# Never\n- use var", [("Never: use var", "")]),
    ("##Rules\nDo not:\n\n- use var", [("Do not: use var", "")]),
    ("- Wrap long\n  lines\n  - at 80\n  - or 100", [("Wrap long lines", "- at 80\n- or 100")]),
    ("Run this:\n```sh\n# all\n- x\n```", [("Run this:", "```sh\n# all\n- x\n```")]),
    ("## Release\n1. Tag\n2. Push", [("Release", "1. Tag\n2. Push")]),
    ("1. Be brief\n2. Be kind", [("Be brief", ""), ("Be kind", "")]),
    ("Be brief\nBe kind", [("Be brief", ""), ("Be kind", "")]),
    ("Be brief when you\nwrite.\n\n**Why:** time", [("Be brief when you write.", "**Why:** time")]),
    ("<!-- for people -->\n\n@docs/style.md\n\n- [ ] Test", [("Test", "")]),
    ("---\n\nBe brief\n\n---\n- Be kind", [("Be brief", ""), ("Be kind", "")]),
    ("## Ports\n| a | b |\n|---|---|\n| 1 | 2 |", [("Ports", "| a | b |\n|---|---|\n| 1 | 2 |")]),
]


def added(errata, *arguments):
    ran = errata("import", *arguments, "--json")
    assert ran.code == 0, ran.out + ran.err
    return ran.json["added"]


@pytest.mark.parametrize(("text", "expected"), SPLITS)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_instruction_file_is_split_into_its_rules(errata, project, text, expected, newline):
    records = added(errata, write(project / "CLAUDE.md", text.replace("\n", newline)))
    assert [(record["title"], record["text"]) for record in records] == expected
    assert not any(record["always"] for record in records)


@pytest.mark.parametrize(
    ("name", "header", "paths", "always"),
    [
        ("web/AGENTS.md", "", ["web/**"], False),
        (".claude/CLAUDE.md", "", [], False),
        (".claude/rules/a/b.md", 'paths:\n  - "src/**/*.{ts,tsx}"', ["src/**/*.{ts,tsx}"], False),
        (".claude/rules/b.md", "paths: *.ts, lib/**", ["*.ts", "lib/**"], False),
        (
            ".cursor/rules/a.mdc",
            "description:\nglobs: *.ts,*.tsx\nalwaysApply: false",
            ["*.ts", "*.tsx"],
            False,
        ),
        (".cursor/rules/a.mdc", "globs: *.ts\nalwaysApply: True", [], True),
        ("web/.cursor/rules/a.mdc", 'globs: ["*.ts", "src/*"]', ["web/**/*.ts", "web/src/*"], False),
        ("web/.cursor/rules/a.mdc", "alwaysApply: true", ["web/**"], False),
    ],
)
def test_a_rule_applies_where_its_file_did(errata, project, name, header, paths, always):
    [rule] = added(
        errata, write(project / name, f"{header and f'---{chr(10)}{header}{chr(10)}---'}\n- Be brief")
    )
    assert (rule["title"], rule["paths"], rule["always"]) == ("Be brief", paths, always)


def test_personal_files_stay_out_of_the_repository(errata, project, home):
    [local] = added(errata, write(project / "CLAUDE.local.md", "Use my sandbox"))
    [user] = added(errata, write(home / ".claude/CLAUDE.md", "Answer in Korean"))
    assert (local["scope"], user["scope"]) == ("private", "global")
    assert (local["source"], user["source"]) == ("CLAUDE.local.md", "~/.claude/CLAUDE.md")
    assert not (project / ".errata").exists()


def test_scope_overrides_the_sources(errata, project, home):
    [rule] = added(errata, write(home / ".claude/CLAUDE.md", "Be brief"), "--scope", "project")
    assert rule["file"].startswith(str(project / ".errata"))


def test_one_rule_in_two_folders_is_kept_for_each(errata, project):
    for name in ("web/CLAUDE.md", "web/AGENTS.md", "api/CLAUDE.md", "node_modules/x/CLAUDE.md", "README.md"):
        write(project / "docs/agents.md", "- A page of the manual")
        write(project / name, "- Be brief")
    assert [rule["paths"] for rule in added(errata, ".")] == [["api/**"], ["web/**"]]


def test_a_dry_run_writes_nothing_and_names_who_loads_the_original(errata, project, home):
    file = write(project / "CLAUDE.md", "- Be brief")
    before = snapshot(project, home / ".errata")
    out = errata("import", file, "--dry-run").out
    assert ("Would import 1 record" in out, "still loads the original" in out) == (True, True)
    assert snapshot(project, home / ".errata") == before


def test_importing_again_undoes_no_edit_even_in_a_clone(errata, memory, project, monkeypatch):
    file = write(project / "CLAUDE.md", "- One\n- Two\n- Three")
    one, two, three = added(errata, file)
    memory.revise(one["id"], title="Uno")
    write(project / two["file"], f"---\nid: {two['id']}\n---\n# Dos")
    git(project, "add", "-A")
    git(project, "commit", "-m", "Import")
    memory.forget(three["id"])
    again = errata("import", file, "--json").json
    assert (again["added"], again["present"], again["forgotten"]) == (
        [],
        [one["id"], two["id"]],
        [three["id"]],
    )
    git(project.parent, "clone", "--quiet", "shop", "theirs")
    monkeypatch.chdir(project.with_name("theirs"))
    assert added(errata, "CLAUDE.md") == []


def test_what_a_record_already_says_is_not_added(errata, memory, project):
    memory.save(Record("rule", "Use pnpm.", why="One lock file"))
    file = write(project / "AGENTS.md", "## Tooling\n- use pnpm\n## Never\n- Use pnpm")
    assert [rule["title"] for rule in added(errata, file)] == ["Never: Use pnpm"]


def test_a_link_out_of_the_project_is_not_read(errata, project, home):
    (project / "CLAUDE.md").symlink_to(write(home / "diary.md", "Private"))
    ran = errata("import", "CLAUDE.md")
    assert (ran.code, "leads out of the project" in ran.err) == (1, True)
    assert not (project / ".errata").exists()


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [(["x.json"], "--from"), (["x.json", "--from", "excel"], "hookify"), ([".errata"], "jsonl")],
)
def test_a_wrong_call_gets_one_line(errata, project, arguments, remedy):
    write(project / "x.json", "{}")
    write(project / ".errata/rules/a.md", "A")
    ran = errata("import", *arguments)
    assert (ran.code, ran.err.count("\n"), remedy in ran.err) == (2, 1, True)


def test_two_projects_may_keep_one_rule_centrally(errata, memory, project, monkeypatch):
    file = write(project / "CLAUDE.local.md", "- One\n- Two")
    memory.forget(added(errata, file)[0]["id"])
    git(project.parent, "init", "--quiet", "blog")
    monkeypatch.chdir(project.with_name("blog"))
    theirs = added(errata, write(project.with_name("blog") / file.name, "- One\n- Two"))
    assert [rule["title"] for rule in theirs] == ["One", "Two"]


def test_a_standing_rule_wins_over_its_twin_in_claude_md(errata, project):
    write(project / "CLAUDE.md", "- Be brief")
    write(project / ".cursor/rules/a.mdc", "---\nalwaysApply: true\n---\nBe brief")
    assert [rule["always"] for rule in added(errata, ".")] == [True]


def test_the_users_rules_may_be_a_link_to_their_dotfiles(errata, project, home):
    (home / ".claude").mkdir()
    (home / ".claude/rules").symlink_to(write(home / "dotfiles/a.md", "Be brief").parent)
    assert [(r["kind"], r["scope"]) for r in added(errata, home / ".claude/rules")] == [("rule", "global")]


def test_what_a_client_has_installed_is_not_taken_for_the_users_rules(errata, project, home):
    for folder in ("", "plugins/cache/a", "skills/b", "worktrees/c"):
        write(home / ".claude" / folder / "CLAUDE.md", f"- Rule of {folder or 'mine'}")
    assert [record["title"] for record in added(errata, home / ".claude")] == ["Rule of mine"]


def test_a_folder_that_git_ignores_is_read_only_if_named_or_a_tools_own(errata, project):
    write(project / ".gitignore", "venv/\n*.local.md\n.claude/*\n")
    write(project / "venv/lib/CLAUDE.md", "- Theirs")
    write(project / "web/CLAUDE.local.md", "- Local")
    write(project / ".claude/rules/a.md", "- Private")
    write(project / "plugins/CLAUDE.md", "- Ours")
    assert {record["title"] for record in added(errata, ".")} == {"Local", "Private", "Ours"}
    assert [record["title"] for record in added(errata, "venv")] == ["Theirs"]


def test_a_project_record_does_not_stand_for_a_global_item(errata, project, home):
    added(errata, write(project / "CLAUDE.md", "- Be brief"))
    mine = write(home / ".claude/CLAUDE.md", "- Be brief")
    (record,) = added(errata, mine)
    assert (record["scope"], added(errata, mine), errata("doctor").code) == ("global", [], 0)
    errata("forget", record["file"])
    assert errata("import", mine, "--json").json["forgotten"] == [record["id"]]


def test_private_notes_stay_out_of_the_repository(errata, project, home):
    git(project.parent, "init", "--quiet", "diary")
    files = (home / ".claude/notes/a.md", project.parent / "diary/b.md", project / "c.local.md")
    records = [added(errata, write(file, "Text"), "--from", "notes")[0] for file in files]
    assert [(record["scope"], record["project"]) for record in records] == [
        ("global", ""),
        ("project", "diary"),
        ("private", ""),
    ]
    assert not (project / ".errata").exists()


@pytest.mark.parametrize(
    ("name", "header", "format", "paths"),
    [
        (".github/workflows/AGENTS.md", "", "instructions", [".github/workflows/**"]),
        ("GEMINI.md", "", "instructions", []),
        (".github/copilot-instructions.md", "", "copilot", []),
        (
            ".github/instructions/ts.instructions.md",
            'applyTo: "**/*.ts,**/*.tsx"',
            "copilot",
            ["**/*.ts", "**/*.tsx"],
        ),
        (".github/instructions/all.instructions.md", "applyTo: '**'", "copilot", []),
        (".clinerules", "", "cline", []),
        (".clinerules/web.md", "paths:\n  - web/**", "cline", ["web/**"]),
        (".windsurfrules", "", "windsurf", []),
        (".windsurf/rules/py.md", "trigger: glob\nglobs: *.py, src/**", "windsurf", ["*.py", "src/**"]),
        ("web/.windsurf/rules/a.md", "trigger: always_on", "windsurf", ["web/**"]),
    ],
)
def test_each_clients_files_are_found_with_their_paths(errata, project, name, header, format, paths):
    write(project / name, f"---\n{header}\n---\n- Be brief" if header else "- Be brief")
    write(project / ".github/pull_request_template.md", "- Describe it")
    assert [(each["format"], each["new"]) for each in errata("import", "--json").json] == [(format, 1)]
    [rule] = added(errata, ".")
    assert (rule["title"], rule["paths"], rule["source"]) == ("Be brief", paths, name)


def test_an_include_is_named_unless_it_is_imported_too(errata, project):
    write(
        project / "CLAUDE.md", "@AGENTS.md\n\nSee @docs/style.md for more, use @types/node, and not `@a.md`."
    )
    write(project / "AGENTS.md", "- Be brief")
    write(project / "docs/style.md", "- Use tabs")
    [remark] = errata("import", ".", "--json").json["remarks"]
    assert (remark["line"], "`@docs/style.md`" in remark["message"]) == (3, True)


@pytest.mark.parametrize("is_link", [True, False])
def test_a_file_and_its_twin_count_once(errata, project, is_link):
    agents = write(project / "AGENTS.md", "- Be brief\n- Be kind")
    if is_link:
        (project / "CLAUDE.md").symlink_to(agents.name)
    else:
        write(project / "CLAUDE.md", agents.read_bytes())
    first, second = (errata("import", ".", "--json").json for _ in range(2))
    assert (len(first["added"]), first["present"], len(second["present"])) == (2, [], 2)


def test_import_says_how_many_standing_rules_will_not_fit(errata, project):
    rules = "".join(
        f"- Never call the legacy endpoint number {number} from the shop\n" for number in range(300)
    )
    file = write(project / ".cursor/rules/a.mdc", f"---\nalwaysApply: true\n---\n{rules}")
    assert 100 < errata("import", file, "--dry-run", "--json").json["standing_left_out"] < 300
    assert "The briefing has no room for" in errata("import", file, "--dry-run").out


@pytest.mark.parametrize(("name", "limit"), [("CLAUDE.md", "1 MB"), ("backup.jsonl", "256 MB")])
def test_a_file_past_the_limit_is_refused_unread(errata, project, name, limit):
    with (project / name).open("wb") as file:
        file.truncate(2**31)
    ran = errata("import", name)
    assert (ran.code, f"larger than {limit}" in ran.err) == (1, True)


def test_a_personal_rule_that_an_earlier_version_imported_is_not_added_again(errata, project, home):
    write(home / ".errata/rules/a.md", "---\nproject: shop\n---\n# Use my sandbox\n")
    assert added(errata, write(project / "CLAUDE.local.md", "Use my sandbox")) == []


def test_an_include_of_a_missing_file_is_not_offered_for_import(errata, project):
    write(project / "here.md", "- Use tabs")
    write(project / "README", "A shop")
    ran = errata("import", write(project / "CLAUDE.md", "See @here.md, @README and @gone.md; ask @ops."))
    assert "`@README` is not followed" in ran.err and "@ops" not in ran.err
    assert "`@here.md` is not followed" in ran.err
    assert "`@gone.md` names no file" in ran.err
