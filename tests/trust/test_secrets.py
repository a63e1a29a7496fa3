"""A secret that passes through Errata is written nowhere, and is not repeated in an error."""

import pytest

from errata import Record
from errata.tools import TOOLS
from errata.tools.arguments import Texts
from tests.conftest import snapshot, write

CORE = "q7x2m9k4"
TOKEN = "ghp_" + CORE * 5
# The token starts just before the 40th character, at which several messages cut a value.
TEXT = f"deploy it with the key {TOKEN} to postgres://app:{CORE}@db/x"
NEEDED = {
    "add_rule": {},
    "record_decision": {"decision": "edit"},
    "log": {"category": "environment"},
    "set_project_context": {},
}


@pytest.fixture
def leaks(tmp_path, caplog):
    """Where the secret is: in what was said, in a log, or in the name or bytes of any file."""
    caplog.set_level("DEBUG", logger="errata")

    def find(*said, but=()):
        files = {file: data for file, data in snapshot(tmp_path).items() if file not in but}
        return [text for text in (*said, caplog.text) if CORE in text.lower()] + [
            file for file, data in files.items() if CORE in file.name or CORE.encode() in data
        ]

    return find


def everywhere(tool):
    """The secret in every argument that takes free text."""
    return {
        name: [TEXT] if each.shape is Texts else TEXT
        for name, each in TOOLS[tool].parameters.items()
        if each.shape in (str, Texts)
        and not each.about.choices
        and name not in ("supersedes", "expires", "recipe")
    }


@pytest.mark.parametrize("scope", ["project", "global"])
def test_no_saving_tool_keeps_a_secret(agent, errata, leaks, scope):
    said = [agent.call(tool, **everywhere(tool), **more, scope=scope) for tool, more in NEEDED.items()]
    assert all("was masked" in answer for answer in said)
    rule, _, lesson, _ = (answer[1 : answer.index("]")] for answer in said)
    said += [
        agent.call("revise", id=rule, changes={"title": f"New: {TEXT}", "tags": [TOKEN]}),
        agent.call("report", patterns=[{"name": TEXT, "ids": [lesson], "prescription": TEXT}]),
        agent.call("resolve", ids=[lesson], resolution=TEXT),
        agent.call("forget", id=rule),
        errata("dashboard", "--no-open").out,
    ]
    assert leaks(*said) == []


def test_no_command_keeps_a_secret(project, errata, leaks):
    options = (
        word for name in ("text", "why", "when", "path", "tag", "pattern") for word in (f"--{name}", TEXT)
    )
    added = errata("add", TOKEN, "--kind", "lesson", *options, "--json")
    id = added.json["record"]["id"]
    ran = [added, errata("report"), errata("resolve", id, "--resolution", TEXT), errata("forget", id)]
    assert [each.code for each in ran] == [0] * 4
    assert leaks(*(each.out + each.err for each in ran)) == []


def test_no_hook_keeps_a_secret(project, agent, memory, leaks):
    checks = ", ".join(
        f"{{target: {t}, forbid: deploy, action: warn}}" for t in ("script", "edit", "path", "reply")
    )
    write(project / ".errata/rules/a.md", f"---\nchecks: [{checks}]\n---\nNever deploy\n")
    write(project / ".errata/rules/b.md", "---\npaths: deploy/\n---\nAsk first\n")
    answers = [
        agent.prompt(f"No, I told you to use pnpm, not npm. Never use npm again. {TEXT}"),
        agent.prompt(f"/errata:allow {TOKEN}"),
        agent.before("Bash", command=TEXT),
        agent.before("Write", file_path="a.txt", content=TEXT),
        agent.before("Write", file_path=f"deploy/{TOKEN}", content=""),
        agent.hook("PostToolUseFailure", tool_name="Bash", tool_input={"command": TEXT}, error=TEXT),
        agent.hook("Stop", last_assistant_message=TEXT),
    ]
    [noticed] = memory.journal.events("noticed")
    assert "[masked]" in noticed.detail
    assert leaks(agent.call("report"), *map(str, answers)) == []


def test_no_refusal_repeats_a_secret(agent, errata, leaks):
    check = {"target": "command", "forbid": "^npm", "catches": f"{'x' * 60} {TEXT}", "allows": "ls"}
    said = [
        agent.refused("log", category=TEXT, lesson="One"),
        agent.refused("search", limit=TEXT),
        agent.refused("search", **{TEXT: "x"}),
        agent.refused("add_rule", title="One", checks=[check]),
        agent.refused("add_rule", title="One", supersedes=[TOKEN]),
        agent.refused("add_rule", title="One", file_paths=[TEXT + "*a" * 8]),
        agent.refused("forget", id=TOKEN),
        agent.refused("revise", id=TOKEN, status="open"),
        errata("add", "One", "--kind", "lesson", "--category", TEXT).err,
        errata("show", TOKEN).err,
        errata("restore", TOKEN).err,
        errata("check", "--base", TOKEN).err,
    ]
    assert [text for text in said if "masked" not in text] == []
    assert leaks(*said) == []


@pytest.mark.parametrize("key", ["status", "date", "always", "format"])
def test_a_message_about_a_file_does_not_repeat_its_secret(project, errata, leaks, key):
    file = write(project / ".errata/rules/a.md", f"---\n{key}: {TEXT}\n---\nOne\n")
    said = [errata("doctor", *flags).out for flags in ([], ["--json"])]
    assert all("a.md" in text for text in said)
    assert leaks(*said, but=[file]) == []


def test_half_a_surrogate_pair_is_replaced_and_is_not_called_a_secret(memory):
    saved = memory.save(Record("rule", "Cut \ud83d", tags=("a\udc00",)))
    assert (saved.record.title, saved.record.tags, saved.masked) == ("Cut \ufffd", ("a\ufffd",), False)
    assert not memory.revise(saved.record.id, why="\ud83d").masked


@pytest.mark.parametrize("command", ["show", "restore", "no-such-command", "list --limit"])
def test_a_secret_in_a_wrong_call_is_not_echoed_even_in_part(project, errata, command):
    ran = errata(*command.split(), "x" * 55 + " ghp_" + "Zq7" * 12)
    assert (ran.code, "Zq7" in ran.err) == (2, False)
