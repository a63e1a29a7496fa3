import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from errata.clients.install.machine import Machine
from errata.clients.registry import INSTALLABLE as CLIENTS
from tests.conftest import snapshot, write

CURSOR, CODEX, HOOKS = ".cursor/mcp.json", ".codex/config.toml", ".codex/hooks.json"
GEMINI = ".gemini/settings.json"
DESKTOP = "Claude/claude_desktop_config.json"
PACKAGED = "AppData/Local/Packages/Claude_abc/LocalCache/Roaming"


def entry(path):
    return json.loads(path.read_bytes())["mcpServers"]["errata"]


@pytest.mark.parametrize(
    ("client", "platform", "variable", "file"),
    [
        ("cursor", "win32", "", CURSOR),
        ("windsurf", "darwin", "", ".codeium/windsurf/mcp_config.json"),
        ("gemini", "linux", "", GEMINI),
        ("gemini", "win32", "GEMINI_CLI_HOME", f"moved/{GEMINI}"),
        ("copilot", "darwin", "", ".copilot/mcp-config.json"),
        ("copilot", "linux", "COPILOT_HOME", "moved/mcp-config.json"),
        ("codex", "linux", "", CODEX),
        ("codex", "linux", "CODEX_HOME", "moved/config.toml"),
        ("claude-desktop", "darwin", "", f"Library/Application Support/{DESKTOP}"),
        ("claude-desktop", "win32", "APPDATA", f"moved/{DESKTOP}"),
        ("claude-desktop", "linux", "", f".config/{DESKTOP}"),
    ],
)
def test_each_client_has_its_file(home, client, platform, variable, file):
    assert (
        CLIENTS[client].settings_file(Machine(platform, home, {variable: str(home / "moved")})) == home / file
    )


@pytest.mark.parametrize(
    ("client", "platform", "file"),
    [
        ("claude-desktop", "win32", f"{PACKAGED}/{DESKTOP}"),
        ("windsurf", "win32", "AppData/Roaming/devin/mcp_config.json"),
        ("windsurf", "darwin", ".config/devin/mcp_config.json"),
    ],
)
def test_a_newer_release_is_known_by_its_folder(home, client, platform, file):
    (home / file).parent.mkdir(parents=True)
    assert CLIENTS[client].settings_file(Machine(platform, home, {})) == home / file


@pytest.mark.parametrize("client", CLIENTS)
def test_a_dry_run_and_a_second_run_write_nothing(errata, home, client):
    assert "Would change" in errata("install", client, "--dry-run").out
    assert "is not in the settings" in errata("install", client, "--remove").out
    assert not list(home.iterdir())
    assert "Wrote" in errata("install", client).out
    written = snapshot(home)
    assert "already" in errata("install", client).out
    assert "\n-" in errata("install", client, "--remove", "--dry-run").out
    assert snapshot(home) == written


def test_the_entry_holds_what_the_shell_would_have_given_and_no_secret(errata, home, monkeypatch):
    for name, value in {"ERRATA_HOME": "notes", "ERRATA_PROJECT": "shop", "HF_TOKEN": "secret"}.items():
        monkeypatch.setenv(name, value)
    errata("install", "cursor")
    server = entry(home / CURSOR)
    assert (server["type"], server["command"]) == ("stdio", sys.executable)
    assert shutil.which("git", path=server["env"]["PATH"]) == shutil.which("git")
    assert server["env"]["ERRATA_HOME"] == str(home / "notes")
    assert server["env"]["CLAUDE_PROJECT_DIR"] == "${workspaceFolder}"
    assert not server["env"].keys() & {"ERRATA_PROJECT", "HF_TOKEN"}


def test_only_the_command_of_an_earlier_entry_is_replaced(errata, home):
    theirs = {"Path": "mine", "ERRATA_MODEL": "mine", "CLAUDE_PROJECT_DIR": "mine"}
    old = {"command": "gone", "disabled": True, "env": theirs}
    write(home / CURSOR, json.dumps({"mcpServers": {"errata": old}}))
    errata("install", "cursor")
    server = entry(home / CURSOR)
    assert (server["command"], server["disabled"]) == (sys.executable, True)
    assert server["env"].items() >= theirs.items()
    assert "PATH" not in server["env"]


def test_an_earlier_entry_in_toml_keeps_its_comments_and_values(errata, home):
    kept = ["startup_timeout_sec = 99  # slow disk", "env = { ERRATA_MODEL = 'mine'", "# Work\n[profiles.w]"]
    write(home / CODEX, f"[mcp_servers.errata]\ncommand = 'gone'\n{kept[0]}\n{kept[1]} }}\n\n{kept[2]}\n")
    assert errata("install", "codex").code == 0
    text = (home / CODEX).read_text(encoding="utf-8")
    assert [part for part in kept if part not in text] == []
    server = tomllib.loads(text)["mcp_servers"]["errata"]
    assert (server["command"], server["args"][-1], "PATH" in server["env"]) == (sys.executable, "serve", True)


def test_the_users_codex_hooks_keep_their_places_and_outlast_ours(errata, home):
    theirs = {"hooks": [{"type": "command", "command": "say done"}]}
    before = json.dumps({"hooks": {"Stop": [theirs]}}, indent=2)
    write(home / HOOKS, before)
    errata("install", "codex")
    first, second = json.loads((home / HOOKS).read_bytes())["hooks"]["Stop"]
    assert (first, second["hooks"][0]["server"]) == (theirs, "errata")
    errata("install", "codex", "--remove")
    assert (home / HOOKS).read_text(encoding="utf-8") == before
    assert (home / CODEX).read_bytes() == b""


@pytest.mark.parametrize(
    ("client", "file", "text"),
    [
        ("gemini", GEMINI, '{\r\n\t// Mine\r\n\t"ui": { "theme": "Ayu" }\r\n}'),
        (
            "gemini",
            GEMINI,
            '{"mcpServers": {"db": {}}, "hooks": {"AfterTool": [{"hooks": [{"command": "a"}]}]}}',
        ),
        (
            "cursor",
            ".cursor/hooks.json",
            '{\n  "version": 1,\n  "hooks": {\n    "stop": [{"command": "a"}]\n  }\n}\n',
        ),
        ("copilot", ".copilot/mcp-config.json", '\ufeff{\n    "mcpServers": {}\n}\n'),
    ],
)
def test_removing_leaves_every_byte_as_it_was(errata, home, monkeypatch, client, file, text):
    write(home / file, text)
    errata("install", client)
    assert "errata" in (home / file).read_text(encoding="utf-8")
    # The second run replaces the first's hooks.
    monkeypatch.setattr("sys.executable", str(home / "moved/python"))
    errata("install", client)
    assert (home / file).read_text(encoding="utf-8").count("moved") > 0
    errata("install", client, "--remove")
    assert (home / file).read_bytes() == text.encode()
    assert not (home / ".copilot/hooks/errata.json").exists()


def test_our_hook_in_a_group_of_the_users_is_updated_and_removed_alone(errata, home):
    theirs, old = {"command": "say done"}, {"command": "/gone/python /gone/errata/relay.py gemini /gone"}
    write(home / GEMINI, json.dumps({"hooks": {"AfterAgent": [{"hooks": [old, theirs]}]}}))
    errata("install", "gemini")
    (group,) = json.loads((home / GEMINI).read_bytes())["hooks"]["AfterAgent"]
    assert (group["hooks"][0]["name"], group["hooks"][1:]) == ("errata", [theirs])
    errata("install", "gemini", "--remove")
    assert json.loads((home / GEMINI).read_bytes()) == {"hooks": {"AfterAgent": [{"hooks": [theirs]}]}}


def test_a_run_that_was_killed_between_its_files_is_finished_by_the_next(errata, home):
    dying = (
        "import os; from errata.cli import main; from errata.store import writer;"
        "carry_out = writer._carry_out;"
        "writer._carry_out = lambda *change: (carry_out(*change), os._exit(9)); main(['install', 'codex'])"
    )
    assert subprocess.run([sys.executable, "-c", dying], check=False).returncode == 9
    assert errata("install", "codex").code == 0
    assert "errata" in tomllib.loads((home / CODEX).read_text(encoding="utf-8"))["mcp_servers"]
    assert "Stop" in json.loads((home / HOOKS).read_bytes())["hooks"]


def test_on_windows_the_hook_is_quoted_for_powershell_and_cannot_fail(home, monkeypatch):
    monkeypatch.setattr("sys.executable", r"C:\O'Neil $1\python.exe")
    hook = CLIENTS["copilot"].hook_settings(Machine("win32", home, {})).entries["preToolUse"]
    assert hook["powershell"].startswith(r"& 'C:\O''Neil $1\python.exe' ")
    assert hook["powershell"].endswith("; exit 0")


@pytest.mark.skipif(os.name == "nt", reason="Links and modes are POSIX's.")
def test_a_linked_private_file_stays_linked_and_private(errata, home):
    target = write(home / "dotfiles/mcp.json", "{}")
    target.chmod(0o600)
    (home / ".cursor").mkdir()
    (home / CURSOR).symlink_to(target)
    errata("install", "cursor")
    assert (home / CURSOR).is_symlink()
    assert (entry(target)["command"], target.stat().st_mode & 0o777) == (sys.executable, 0o600)


@pytest.mark.skipif(os.name == "nt", reason="The plugin's script needs a shell.")
def test_the_plugins_copy_is_started_by_the_script_that_outlasts_an_upgrade(errata, home, monkeypatch):
    script, relay = write(home / "data/errata", ""), write(home / "data/errata-relay", "")
    monkeypatch.setenv("CLAUDE_PLUGIN_DATA", str(script.parent))
    monkeypatch.setattr("sys.prefix", str(home / "data/envs/0123"))
    errata("install", "cursor")
    assert (entry(home / CURSOR)["command"], entry(home / CURSOR)["args"]) == (str(script), ["serve"])
    (hook,) = json.loads((home / ".cursor/hooks.json").read_bytes())["hooks"]["stop"]
    assert hook["command"].startswith(f"{relay} cursor ")


def test_a_copy_in_a_cache_says_that_it_may_vanish(errata, home, monkeypatch):
    assert errata("install", "cursor").err == ""
    write(home / "cache/CACHEDIR.TAG", "")
    monkeypatch.setattr("sys.prefix", str(home / "cache/archive/0123"))
    assert "uv tool install" in errata("install", "cursor").err


@pytest.mark.parametrize(
    ("client", "file", "text", "reason"),
    [
        ("cursor", CURSOR, '{\n// a\n"a" 1}', "line 3"),
        ("cursor", CURSOR, "[]", "does not hold an object"),
        ("cursor", CURSOR, '{"mcpServers": []}', "`mcpServers` is not"),
        ("cursor", CURSOR, '{"mcpServers": {"errata": {"url": "x"}}}', "remote server"),
        ("cursor", CURSOR, b'{"\xe9": 1}', "not UTF-8"),
        ("codex", CODEX, "a = 1\na = 2", "cannot be parsed"),
        ("codex", HOOKS, '{"hooks": {"Stop": {}}}', "`hooks.Stop` is not a list"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_nothing_is_written(errata, home, client, file, text, reason):
    write(home / file, text)
    before = snapshot(home)
    ran = errata("install", client)
    assert (ran.code, ran.err.count("\n"), snapshot(home)) == (2, 1, before)
    assert str(Path(file)) in ran.err
    assert reason in ran.err
    assert errata("install", client, "--print").code == 0


def test_print_gives_plain_json_and_two_lines_of_instructions(errata, home, project):
    ran = errata("install", "--print", "--project", ".")
    assert ran.json["mcpServers"]["errata"]["env"]["CLAUDE_PROJECT_DIR"] == str(project)
    recall, record = ran.err.splitlines()[-2:]
    assert "recall_corrections" in recall
    assert "add_rule" in record
    assert not list(home.iterdir())


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ((), "Name one of cursor, codex"),
        (("zed", "--print"), "--print alone"),
        (("cursor", "--remove", "--print"), "Leave one out"),
        (("windsurf", "--project", "nowhere"), "does not exist"),
    ],
)
def test_a_wrong_call_gets_its_remedy(errata, arguments, remedy):
    ran = errata("install", *arguments)
    assert (ran.code, remedy in ran.err) == (2, True)


def test_removing_keeps_a_server_that_is_commented_out(errata, home):
    text = '{\n  "mcpServers": {\n    // "db": {"command": "db"}\n  }\n}\n'
    write(home / GEMINI, text)
    assert errata("install", "gemini").code == errata("install", "gemini", "--remove").code == 0
    assert (home / GEMINI).read_text(encoding="utf-8") == text


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"hooksConfig": {"enabled": False}}, "`hooksConfig.enabled`"),
        ({"hooksConfig": {"disabled": ["errata"]}}, "`hooksConfig.disabled`"),
        ({"mcp": {"allowed": ["db"]}}, "`mcp.allowed`"),
        ({"mcp": {"excluded": ["errata"]}}, "`mcp.excluded`"),
        ({"mcp": {"allowed": ["errata"]}, "hooksConfig": {"enabled": True, "disabled": ["lint"]}}, ""),
    ],
)
def test_a_setting_that_switches_errata_off_is_named_at_each_run(errata, home, settings, named):
    write(home / GEMINI, json.dumps(settings))
    for _ in range(2):
        said = errata("install", "gemini").err
        assert named in said and bool(said) == bool(named)
