"""Past a limit the answer is clear, and takes neither much memory nor much work."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from errata.checks import changes, patterns, syntax
from errata.records import document, globs
from errata.search import texts
from errata.session import worktree
from errata.shell import parser
from errata.store import listing
from tests.conftest import write

# The caps turn a runaway into a failure. They are far above what is needed, and time nothing.
CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (600 << 20, 600 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from errata import Memory
from errata.hooks.runner import Hooks
from errata.tools import TOOLS
from errata.cli import main
from errata.errors import ErrataError

def call(tool, **arguments):
    try:
        print(TOOLS[tool].call(Memory(), arguments))
    except ErrataError as error:
        print(error)

def hook(name, **fields):
    print(json.dumps(Hooks(Memory()).answer({"hook_event_name": name, "session_id": "s", **fields})))
"""
needs_a_cap = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a memory cap")


def capped(*statements):
    """The lines that the statements print."""
    done = subprocess.run(
        [sys.executable, "-"],
        input="\n".join((CAPPED, *statements)),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def rule(header):
    return f"---\n{header}\n---\n# One\n"


@needs_a_cap
def test_files_past_a_limit_are_each_reported(project):
    aliases = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
    files = {
        "header": (rule("tags: " + "a, " * 30_000), "larger than 64 KB"),
        "braces": (rule("paths: '" + "{a,b}" * 100 + "'"), "250 choices"),
        "range": (rule("paths: '{1..999999999}'"), "250 choices"),
        "long-glob": (rule("paths: " + "a" * 1001), "1,000 characters"),
        "check-glob": (rule("checks: [{target: edit, forbid: a, paths: '" + "*a" * 8 + "'}]"), "7 wildcards"),
        "pattern": (rule("checks: [{target: edit, forbid: " + "a" * 4001 + "}]"), "4,000 characters"),
        "repeats": (rule("checks: [{target: edit, forbid: '((a{999}){999}){999}'}]"), "repeat counts"),
        "lines": ("# One\n" * 100_000, "10,000 lines"),
        "huge": ("# One\n", "larger than 1 MB"),
        "aliases": (rule(f"a0: &a0 x\n{aliases}tags: *a30"), None),
        "nested": (rule("tags: " + "[" * 20_000 + "]" * 20_000) + ">" * 20_000, None),
    }
    for name, (text, _) in files.items():
        write(project / f".errata/rules/{name}.md", text)
    with (project / ".errata/rules/huge.md").open("r+b") as sparse:
        sparse.truncate(2 << 30)
    problems = json.loads("".join(capped("main(['doctor', '--json'])")))["problems"]
    said = {Path(problem["file"]).stem: problem["message"] for problem in problems}
    assert said.keys() == {name for name, (_, limit) in files.items() if limit}
    assert [name for name, message in said.items() if files[name][1] not in message] == []


@needs_a_cap
def test_arguments_past_a_limit_are_refused_in_one_short_line(project):
    refusals = {
        "call('add_rule', title='One', why='word ' * 10_000_000)": "at most 1 MB",
        "call('recall_corrections', task='word ' * 10_000_000)": "at most 1 MB",
        "call('add_rule', title='One', why='한' * 400_000)": "larger than 1 MB",
        "call('add_rule', title='One', tags=[str(n) for n in range(50_000)])": "larger than 64 KB",
        "call('add_rule', title='One', file_paths='{a,b}' * 100)": "250 choices",
        "call('add_rule', title='One', checks='[' * 100_000)": "a list of objects",
        "call('add_rule', title='One', checks='[' * 800 + '1' + ']' * 800)": "a list of objects",
        "call('forget', id='a' * 500_000)": "No record",
    }
    lines = capped(*refusals)
    for line, words in zip(lines, refusals.values(), strict=True):
        assert words in line
        assert len(line) < 300
    assert not (project / ".errata").exists()


@needs_a_cap
def test_an_enormous_event_is_answered(project):
    checks = "[{target: command, forbid: ^npm}, {target: edit, forbid: b}]"
    write(project / ".errata/rules/pnpm.md", rule(f"always: true\nchecks: {checks}"))
    write(project / "a.txt", "a")
    growing = "a=b;" + "a=$a$a;" * 60 + "npm i > $a"
    edits = "[{'old_string': 'a', 'new_string': 'aa', 'replace_all': True}] * 60 + [{'new_string': 'b'}]"
    lines = capped(
        "hook('UserPromptSubmit', prompt='word ' * 2_000_000)",
        "hook('PreToolUse', tool_name='Bash', tool_input={'command': 'eval ' * 50 + 'ls'})",
        f"hook('PreToolUse', tool_name='Bash', tool_input={{'command': '{growing}'}})",
        f"hook('PreToolUse', tool_name='MultiEdit', tool_input=dict(file_path='a.txt', edits={edits}))",
    )
    for line, words in zip(lines, ["[pnpm] One", "too deeply nested", '"deny"', '"deny"'], strict=True):
        assert words in line


@needs_a_cap
def test_a_glob_that_would_backtrack_for_hours_is_a_miss(project):
    write(project / ".errata/rules/slow.md", rule("paths: '" + "*a" * 6 + "*b'"))
    write(project / ("a" * 250), "")
    [stale] = json.loads("".join(capped("main(['doctor', '--json'])")))["stale"]
    assert stale["file"].endswith("slow.md")


def test_a_record_just_below_the_limits_is_saved_and_comes_back(agent, memory):
    why, tags = "A long reason. " * 60_000 + "End", [f"tag-{number}" for number in range(5000)]
    paths = ["{a,b,c,d,e}" * 3 + "{1..2}", "*a" * 7]
    record = memory.get(agent.save("add_rule", title="One", why=why, tags=tags, file_paths=paths))
    assert (record.why, list(record.tags)) == (why, tags)
    assert globs.matches(record.paths, "src/abe2")
    assert globs.matches(record.paths, "xaxaxaxaxaxaxa")


@pytest.mark.parametrize(
    ("row", "figure"),
    [
        ("A record's file", f"{document.MAX_FILE >> 20} MB"),
        ("Its header", f"{document.MAX_HEADER >> 10} KB"),
        ("Its lines", f"{document.MAX_LINES:,}"),
        ("Folder depth", f"{listing.MAX_DEPTH}"),
        ("A glob", f"{globs.MAX_LENGTH:,} characters, {globs.MAX_WILDCARDS} wildcards, {globs.MAX_CHOICES}"),
        ("A prompt or query", f"{texts.MAX_QUERY:,} characters"),
        ("A check's pattern", f"{patterns.MAX_PATTERN:,} characters"),
        ("A shell call", f"{parser.MAX_NESTING} shells"),
        ("A file being judged", f"{changes.MAX_TEXT >> 20} MB"),
        ("The part of it that a change spans", f"{changes.MAX_LINES:,} lines"),
        ("A file under a `code` check", f"{syntax.MAX_CODE >> 20} MB"),
        ("A file that a script writes", f"{worktree.MAX_FILE >> 20} MB"),
        ("A work tree being watched", f"{worktree.MAX_FILES:,} "),
    ],
)
def test_the_stated_limit_is_the_real_one(row, figure):
    assert f"| {row} | {figure}" in (Path(__file__).parents[2] / "docs/trust.md").read_text("utf-8")
