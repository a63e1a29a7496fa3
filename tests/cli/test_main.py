"""What all commands share: help, errors, completion, and life as a real process."""

import json
import os
import re
import shlex
import subprocess
import sys

import pytest

from errata import __version__
from errata.cli import COMMANDS
from tests.cli.conftest import ERRATA
from tests.conftest import snapshot, write

NAMES = [name for names in COMMANDS.values() for name in names]
# Python would otherwise switch a C locale to UTF-8 by itself.
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_without_arguments_it_lists_every_command(errata):
    ran = errata()
    assert ran.code == 0
    listing = ran.out.partition("Commands:\n")[2]
    assert re.findall(r"(?m)^  (\w+)", listing) == NAMES
    assert "..." not in listing
    assert errata("--version").out == f"errata {__version__}\n"


@pytest.mark.parametrize("name", NAMES)
def test_help_is_plain_in_a_pipe(errata, name):
    ran = errata(name, "-h")
    assert ran.code == 0
    assert ran.out.startswith(f"Usage: errata {name} ")
    assert "│" not in ran.out


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ("lst", "Did you mean 'list'? See `"),
        ("list --kind rules", "-k': 'rules' is not one of 'rule', "),
        ("list -n 0", " list --help`."),
        ("show", " show --help`."),
        ("show nope --json", "No record has the id `nope`"),
        ("show 'a\nb'", "No record has the id"),
        ("edit nope", "No record has the id `nope`"),
        ("forget 7k", ".errata/rules/pnpm.md, .errata/rules/tone.md"),
        ("forget cents nope", "`nope`"),
        ("restore nope", "Nothing in the trash"),
        ("add ' '", "The title is empty"),
        ("add Trim --category care", "--kind lesson"),
        ("add Trim --decision edit", "Give both"),
        ("add Trim -k decision", "approve, edit, reject"),
        ("add Trim -k decision --decision maybe", "approve"),
        ("add Trim -k lesson --category odd", "misunderstanding"),
        ("add Trim --supersedes nope", "`nope`"),
        ("resolve cents", "--resolution"),
        ("resolve cents 7k3 -m Fixed", "only lessons and decisions"),
        ("resolve cents -m Fixed --type magic", "claude_md"),
        ("prune --similarity 2", " prune --help`."),
        ("demo --keep .", "Give --keep a new folder"),
        ("demo --keep .errata/rules/pnpm.md", "pnpm.md"),
    ],
)
def test_a_wrong_call_gets_one_line_and_changes_nothing(errata, shop, call, said):
    before = snapshot(shop)
    ran = errata(*shlex.split(call))
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert ran.err.startswith("errata: ")
    assert said in ran.err
    assert snapshot(shop) == before


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("res", ["resolve", "restore"]),
        ("list --k", ["--kind"]),
        ("show r-7k", ["r-7k3m9q", "r-7kzzzz"]),
        ("resolve l-cents1 d", ["d-wrap11"]),
        ("add Trim --supersedes r-y", ["r-yarn11"]),
        ("restore c", ["c-wax111"]),
    ],
)
def test_the_shell_completes_commands_options_and_ids(errata, process, shop, typed, offered):
    errata("forget", "c-wax111")
    words = {"COMP_WORDS": f"errata {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert sorted(process(_ERRATA_COMPLETE="complete_bash", **words).stdout.decode().split()) == offered


@pytest.mark.parametrize("call", ["--help", "list"])
def test_a_quick_command_imports_nothing_heavy(minilm, process, shop, call):
    done = process(call, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.decode().splitlines()}
    assert (done.returncode, "typer" in imported) == (0, True)
    assert imported & {"mcp", "numpy", "model2vec", "onnxruntime", "tokenizers", "huggingface_hub"} == set()


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_reader_that_leaves_early_causes_no_complaint(process, shop, unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert process("list", stdout=pipe, PYTHONUNBUFFERED=unbuffered).stderr == b""


def test_arguments_and_hooks_are_utf8_in_an_ascii_locale(process, project):
    rule = "커밋 전에 테스트 실행 🕯️"
    assert process("add", rule, **ASCII_LOCALE).returncode == 0
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": "테스트 실행해 줘"}
    done = process("hook", stdin=json.dumps(event, ensure_ascii=False).encode("utf-8-sig"), **ASCII_LOCALE)
    assert (done.returncode, done.stderr) == (0, b"")
    assert rule in json.loads(done.stdout.decode())["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize("stdin", ["", "[]", "{", "null"])
def test_the_hook_answers_bad_input_with_a_notice_and_status_0(errata, project, stdin):
    ran = errata("hook", "--unknown", "extra", stdin=stdin)
    assert ran.code == 0
    assert "expects one JSON object" in ran.json["systemMessage"]


def test_the_hook_exits_with_0_on_bytes_that_are_not_text(process, project):
    done = process("hook", stdin=b"\xff\xfe\x00")
    assert (done.returncode, list(json.loads(done.stdout))) == (0, ["systemMessage"])


@pytest.mark.skipif(os.name == "nt", reason="Windows is given the environment's own program")
@pytest.mark.parametrize("call", ["hook", "lst", "list"])
def test_a_suggestion_names_the_plugins_script_when_errata_is_not_on_the_path(
    errata, home, monkeypatch, call
):
    script = write(home / "data/errata", "")
    monkeypatch.setenv("CLAUDE_PLUGIN_DATA", str(script.parent))
    monkeypatch.setenv("PATH", os.defpath)
    ran = errata(call)
    assert f"{script} " in ran.out + ran.err


def test_serve_answers_on_stdio_and_exits_when_its_input_closes(shop):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    with subprocess.Popen([*ERRATA, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def send(**message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline())["result"] if "id" in message else None

        try:
            assert send(id=1, method="initialize", params=hello)["serverInfo"]["name"] == "errata"
            send(method="notifications/initialized")
            answer = send(id=2, method="tools/call", params={"name": "stats", "arguments": {}})
            assert answer["content"][0]["text"].startswith("6 records.")
            server.stdin.close()
            assert server.wait(60) == 0
            assert server.stdout.read() == b""
        finally:
            server.kill()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_to_a_full_disk_fails_with_one_line(project, errata):
    errata("add", "Use tabs")
    with open("/dev/full", "wb") as full:
        done = subprocess.run(
            [sys.executable, "-m", "errata", "list"], stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
