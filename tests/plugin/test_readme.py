"""What the two READMEs show is what happens."""

import datetime as dt
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.clients.test_transcripts import assistant, transcript, use, user
from tests.conftest import unavailable, write
from tests.plugin import machine
from tests.plugin.client import Claude

ENGLISH, KOREAN = ((machine.CHECKOUT / name).read_text("utf-8") for name in ("README.md", "README.ko.md"))


def blocks(language, page=ENGLISH):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page)


def test_both_have_the_same_commands_figures_and_links():
    assert blocks(r"\w+", KOREAN) == blocks(r"\w+")
    assert "(README.ko.md)" in ENGLISH and "(README.md)" in KOREAN
    for part in (r"`(?:/errata:|errata )[^`\n]+`", r'docs/[^)"]+', r"\d+(?:[.,]\d+)?(?:%| ms)"):
        assert sorted(re.findall(part, KOREAN)) == sorted(re.findall(part, ENGLISH))


@pytest.fixture
def rule(project):
    write(project / ".errata/rules/pnpm.md", blocks("markdown")[0])


def test_the_rule_is_counted_in_history_as_shown(rule, project, home, errata):
    days = (dt.datetime(2026, 11, 27, 12), *[dt.datetime(2026, 12, 21, 12)] * 5)
    for number, (day, count) in enumerate(zip(days, (4, 2, 2, 2, 2, 2), strict=True)):
        calls = [assistant(use("Bash", f"{number}-{each}", command="npm i dayjs")) for each in range(count)]
        entries = [user("Add a date library"), *calls]
        for entry in entries:
            entry |= {"cwd": str(project), "timestamp": day.astimezone().isoformat()}
        transcript(home / f".claude/projects/shop/{number}.jsonl", *entries)
    command, _, shown = blocks("console")[0].partition("\n")
    assert errata(*command.removeprefix("$ errata").split()).out.startswith(shown)


def test_the_rule_blocks_as_shown(rule, agent):
    assert agent.before("Bash", command="npm i dayjs").reason.startswith(blocks("text")[0])


def test_the_install_commands_run(client, tmp_path):
    plugin, command_line, _ = blocks("sh")
    clone, home = machine.copy_checkout(tmp_path / "errata"), tmp_path / "user"
    claude = Claude(client, tmp_path / "config", home, clone)
    for line in plugin.splitlines():
        claude.command(*shlex.split(line.removeprefix("claude")))
    assert "errata@errata" in claude.command("plugin", "list")
    env = machine.user_env(home) | {"UV_TOOL_BIN_DIR": str(home / "bin")}
    machine.run("sh", "-ec", command_line, cwd=clone, env=env)
    assert "errata" in (home / ".gemini/settings.json").read_text("utf-8")


def test_the_commands_for_trying_it_run(tmp_path):
    """In this checkout, whose set-up from nothing is how CI got here."""
    if not shutil.which("make") or Path(sys.prefix) != machine.CHECKOUT / ".venv":
        unavailable("This needs make, and the environment that it sets up.")
    demo, web, test = map(shlex.split, blocks("sh")[2].splitlines())
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PYTEST_", "MAKE", "MFLAGS"))
    }
    place = {"cwd": machine.CHECKOUT, "env": env | {"BROWSER": "true", "TMPDIR": str(tmp_path)}}
    assert "Errata blocked this call" in machine.run(*demo, **place)
    with subprocess.Popen(web, stdout=subprocess.PIPE, text=True, **place) as server:
        try:
            assert "http://127.0.0.1:" in server.stdout.readline() + server.stdout.readline()
        finally:
            server.terminate()
    assert " passed" in machine.run(*test, "ARGS=-n 0 -p no:cacheprovider tests/test_settings.py", **place)
