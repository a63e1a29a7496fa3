import json
import shutil

import pytest

from errata import Record
from errata.exchange.block import BEGIN, END
from tests.conftest import git, snapshot, write

TYPED = {
    "rules/tone.md": "No exclamation marks.",
    "rules/team/npm.md": "---\r\nowner: web # ask\r\nsupersedes: [tone]\r\nchecks:\r\n  - target: edit\r\n"
    "    forbid: 'API_KEY=abcd1234'\r\n---\r\n"
    "<!-- draft -->\r\n# Use pnpm\r\n\r\n## History\r\nSince May.\r\n",
    "context/tone.md": "---\nproject: elsewhere\ndate: 25.07.2026\n---\n# Tone\nA\u2028B\n",
    "lessons/one.md": "---\ncategory: odd\nstatus: resolved\n---\nPin Node",
    "lessons/two.md": "---\nrelated: [[one]]\n---\nPin Node",
}


@pytest.fixture
def rules(memory):
    memory.save(Record("rule", "Use pnpm", why="One lock file"))
    memory.save(Record("rule", "Retired", status="archived"))
    memory.save(Record("rule", "Mine", scope="global"))
    return memory.save(Record("rule", "No any", paths=("*.{ts,tsx}", "/lib/", "!*.d.ts"))).record


def test_json_lines_round_trip_to_the_byte(errata, memory, project, home):
    for name, text in TYPED.items():
        write(project / ".errata" / name, text)
    write(home / ".errata/rules/tone.md", "Be brief.")
    write(home / ".errata/rules/mine.md", "---\nproject: shop\n---\nUse my sandbox.")
    memory.save(Record("decision", "Reply", decision="edit", draft=" # a\r\n", corrected_text="```"))
    folders = (project / ".errata", home / ".errata")
    before = snapshot(*folders)
    backup = write(home / "backup.jsonl", errata("export", "--to", "jsonl", "--central").out)
    for folder in folders:
        shutil.rmtree(folder)
    assert errata("import", backup).code == 0
    assert snapshot(*folders) == before
    assert errata("import", backup, "--json").json["added"] == []


def test_a_changed_field_wins_and_a_comment_is_masked(errata, project, home):
    file = write(project / ".errata/rules/a.md", "---\n# DB_PASSWORD=hunter22\nx: 1\n---\n# Old\n")
    line = json.loads(errata("export", "--to", "jsonl").out) | {"title": "New"}
    file.unlink()
    errata("import", write(home / "a.jsonl", json.dumps(line)))
    assert file.read_bytes() == b"---\n# DB_PASSWORD=[masked]\nx: 1\n---\n# New\n"


@pytest.mark.parametrize(
    "name", ["../../../x.md", "/tmp/x.md", "C:\\x.md", "README.md", "nul.md", "x.sh", ".x.md"]
)
def test_a_line_cannot_choose_a_path(errata, memory, project, home, name):
    line = {"kind": "rule", "title": "Hi", "id": "../../y", "name": name, "related": ["../z"], "file": name}
    errata("import", write(home / "a.jsonl", json.dumps(line)))
    assert list(snapshot(project)) == [project / ".errata/rules/hi-y.md"]
    assert memory.snapshot().all[0].id == "../../y"


def test_bad_lines_are_named(errata, project, home):
    good = {"kind": "rule", "title": "Hi"}
    changes = [{"kind": "x"}, {"always": "no"}, {"format": 2}, {"titel": "x"}, {"draft": "x"}, {"tags": [{}]}]
    lines = [
        *(json.dumps(good | each) for each in changes),
        "[1]",
        "{",
        "",
        json.dumps(good | {"title": "Ok"}),
    ]
    result = errata("import", write(home / "a.jsonl", "\n".join(lines)), "--json").json
    assert [problem["line"] for problem in result["problems"]] == list(range(1, 9))
    assert [record["title"] for record in result["added"]] == ["Ok"]


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_export_owns_only_its_block(errata, rules, project, encoding, newline):
    def typed(block):
        text = f"# Ours \n```\n{BEGIN}\n```\n{BEGIN}\n{block}\n{END}\nThe end"
        return text.replace("\n", newline).encode(encoding)

    file = write(project / "AGENTS.md", typed("old"))
    assert errata("export", "--to", "agents-md", "--check").code == 1
    assert file.read_bytes() == typed("old")
    errata("export", "--to", "agents-md")
    block = (
        "\n## Rules\n\n- No any (for `*.{ts,tsx}`, `/lib/`, `!*.d.ts`)\n- Use pnpm\n  Why: One lock file\n"
    )
    assert file.read_bytes() == typed(
        f"<!-- prettier-ignore-start -->\n{block}\n<!-- prettier-ignore-end -->"
    )
    assert errata("export", "--to", "agents-md", "--check").code == 0
    write(file, typed(block))
    assert errata("export", "--to", "agents-md", "--check").code == 0


def test_central_records_go_in_only_when_asked_for(errata, rules, project):
    assert "--central" in errata("export", "--to", "claude-md").err
    assert b"Mine" not in (project / "CLAUDE.md").read_bytes()
    errata("export", "--to", "claude-md", "--central")
    assert b"- Mine" in (project / "CLAUDE.md").read_bytes()


@pytest.mark.parametrize("target", ["claude-md", "agents-md", "claude-rules", "cursor"])
def test_no_text_closes_the_block_and_import_skips_it(errata, memory, rules, project, target):
    memory.save(Record("rule", END, text=f"{END}\n- Smuggled\r{END}\n```\n<!-- open", paths=("a\n---",)))
    errata("export", "--to", target)
    assert errata("export", "--to", target, "--check").code == 0
    shutil.rmtree(project / ".errata")
    result = errata("import", ".", "--json").json
    assert (result["added"], result["problems"]) == ([], [])


@pytest.mark.parametrize(
    ("target", "folder", "header"),
    [
        ("cursor", ".cursor/rules", "description:\nglobs: **/*.ts,**/*.tsx,lib/**\nalwaysApply: false"),
        ("claude-rules", ".claude/rules", 'paths:\n  - "**/*.{ts,tsx}"\n  - lib/**'),
    ],
)
def test_a_rules_folder_loses_only_what_export_wrote(errata, memory, rules, project, target, folder, header):
    errata("export", "--to", target)
    [scoped] = (project / folder).glob("errata-*")
    assert scoped.read_bytes().startswith(f"---\n{header}\n---\n".encode())
    copy = write(scoped.with_stem("errata-copy"), scoped.read_bytes())
    theirs = write(scoped.with_stem("errata-12345678"), "Mine")
    memory.forget(rules.id)
    assert errata("export", "--to", target, "--json").json["removed"] == [str(scoped)]
    assert set(snapshot(project / folder)) == {copy, theirs, scoped.with_stem("errata")}


@pytest.mark.parametrize(
    ("target", "name", "data", "reason"),
    [
        ("claude-md", "CLAUDE.md", f"{BEGIN}\nMine", "not one pair"),
        ("claude-md", "CLAUDE.md", b"caf\xe9", "UTF-8"),
        ("cursor", ".cursor/rules/errata.mdc", "Mine", "not written by Errata"),
    ],
)
def test_a_file_that_would_be_damaged_is_refused(errata, rules, project, target, name, data, reason):
    write(project / name, data)
    before = snapshot(project)
    ran = errata("export", "--to", target)
    assert (ran.code, reason in ran.err, snapshot(project)) == (2, True, before)


@pytest.mark.parametrize(("target", "name"), [("claude-md", "CLAUDE.md"), ("cursor", ".cursor")])
def test_no_link_is_followed_out_of_the_repository(errata, rules, project, home, target, name):
    (project / name).symlink_to(home / "outside")
    assert "leads out" in errata("export", "--to", target).err
    assert not (home / "outside").exists()


def test_a_link_inside_the_repository_stays_a_link(errata, rules, project):
    (project / "CLAUDE.md").symlink_to(write(project / "AGENTS.md", "Ours"))
    errata("export", "--to", "claude-md")
    assert (project / "CLAUDE.md").is_symlink()
    assert (project / "AGENTS.md").read_bytes().startswith(f"Ours\n\n{BEGIN}".encode())


def test_an_id_that_is_taken_is_reported_and_not_overwritten(errata, project, home):
    file = write(project / ".errata/rules/tone.md", "Be brief")
    line = json.dumps({"kind": "rule", "id": "tone", "title": "Be kind"})
    assert "[tone] reads differently" in errata("import", write(home / "a.jsonl", line)).err
    assert snapshot(project) == {file: b"Be brief"}


@pytest.mark.parametrize(
    ("glob", "exported"),
    [
        (".github", ["**/.github", "**/.github/**"]),
        ("docs/v1.2", ["docs/v1.2", "docs/v1.2/**"]),
        ("packages/*", ["packages/*", "packages/*/**"]),
        ("src/**", ["src/**"]),
        ("src/*.py", ["src/*.py"]),
    ],
)
def test_a_path_that_may_be_a_folder_is_exported_with_its_contents(errata, memory, project, glob, exported):
    memory.save(Record("rule", "Take care", paths=(glob,)))
    errata("export", "--to", "cursor")
    [file] = (project / ".cursor/rules").iterdir()
    assert f"globs: {','.join(exported)}\n" in file.read_text(encoding="utf-8")


@pytest.mark.parametrize("target", ["claude-md", "agents-md", "claude-rules", "cursor", "jsonl"])
def test_an_export_is_the_same_for_everyone(errata, memory, rules, project, home, target, monkeypatch):
    output = ["--output", project / "out.jsonl"] if target == "jsonl" else []
    errata("export", "--to", target, "--central", *output)
    memory.save(Record("rule", "Use my sandbox", scope="private"))
    assert errata("mute", rules.id).code == 0
    monkeypatch.chdir(write(project / "web/.errata/rules/a.md", "Use React").parents[2])
    assert errata("export", "--to", target, "--central", "--check", *output).code == 0
    monkeypatch.chdir(home)
    assert "sandbox" not in errata("export", "--to", "jsonl", "--central").out


def test_a_worktree_exports_its_own_records(errata, memory, project, monkeypatch):
    git(project, "commit", "--allow-empty", "-m", "Start")
    git(project, "worktree", "add", "../other")
    memory.save(Record("rule", "Use pnpm"))
    monkeypatch.chdir(project.with_name("other"))
    assert errata("export", "--to", "jsonl").out == ""


@pytest.mark.parametrize(
    ("name", "target"),
    [("AGENTS.md", "agents-md"), ("AGENTS.md", "claude-md"), (".cursor/rules/a.mdc", "cursor")],
)
def test_a_file_is_not_given_its_own_rules_again(errata, memory, project, name, target):
    write(project / "CLAUDE.md", "@AGENTS.md\n")
    file = write(project / name, "## Style\n- Use tabs\n- Use pnpm\n")
    errata("import", file)
    memory.save(Record("rule", "Be brief"))
    assert errata("export", "--to", target, "--json").json["records"] == 1
    write(file, file.read_bytes().replace(b"- Use tabs\n", b""))
    assert errata("export", "--to", target, "--json").json["records"] == 2
    assert errata("export", "--to", target, "--check").code == 0


@pytest.mark.parametrize(
    ("text", "exported"),
    [
        ("Never open @private.txt or **@b.txt**", r"Never open \@private.txt or **\@b.txt**"),
        (r"Use `@types/a`, not `cat @b.txt` or \@c.txt", r"Use `@types/a`, not `cat \@b.txt` or \@c.txt"),
        ("Write to a@b.example", "Write to a@b.example"),
        ("<!-- is a comment, as is `<!--`", r"\<!-- is a comment, as is `<!--`"),
        ("One ` here\n`@a.txt `", "One \\` here\n  `@a.txt `"),
        ("```py\n@fixture\n```", "```py\n  @fixture\n  ```"),
    ],
)
def test_no_text_becomes_an_include_or_a_comment(errata, memory, project, text, exported):
    memory.save(Record("rule", "Take care", text=text))
    errata("export", "--to", "claude-md")
    assert f"- Take care\n  {exported}\n" in (project / "CLAUDE.md").read_text(encoding="utf-8")


def test_a_file_past_the_limit_is_refused_unread(errata, rules, project):
    with (project / "AGENTS.md").open("wb") as file:
        file.truncate(2**30)
    assert "larger than 16 MB" in errata("export", "--to", "agents-md").err


def test_the_next_export_removes_what_a_killed_one_left(errata, rules, project):
    errata("export", "--to", "agents-md")
    leftover = write(project / ".errata-0123abcd.tmp", "Half")
    errata("export", "--to", "agents-md")
    assert not leftover.exists()
