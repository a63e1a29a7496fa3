import json

import pytest

import errata
from tests.plugin import machine
from tests.plugin.client import Claude

MANIFEST = json.loads((machine.CHECKOUT / ".claude-plugin/plugin.json").read_bytes())


def test_the_plugin_has_the_version_of_the_package():
    assert MANIFEST["version"] == errata.__version__


def test_every_hook_reaches_the_server_with_the_event_under_its_own_field_names():
    """The client's validator notices neither a wrong server nor a wrong placeholder."""
    hooks = [hook for groups in MANIFEST["hooks"].values() for group in groups for hook in group["hooks"]]
    served = [hook for hook in hooks if hook["type"] == "mcp_tool"]
    assert served
    for hook in served:
        assert (hook["server"], hook["tool"], hook["timeout"]) == ("plugin:errata:errata", "hook", 20)
        assert hook["input"].keys() >= {"hook_event_name", "session_id", "cwd", "agent_id"}
        assert hook["input"] == {name: f"${{{name}}}" for name in hook["input"]}


def test_no_hook_starts_a_process_after_the_session_has_started():
    starting = [
        (event, group["matcher"])
        for event, groups in MANIFEST["hooks"].items()
        for group in groups
        if any(hook["type"] != "mcp_tool" for hook in group["hooks"])
    ]
    assert starting == [("SessionStart", "startup|resume")]


@pytest.mark.parametrize("manifest", ["plugin.json", "marketplace.json"])
def test_the_strict_validator_passes(client, tmp_path, manifest):
    plugin = machine.copy_checkout(tmp_path / "plugin")
    claude = Claude(client, tmp_path / "config", tmp_path / "user", plugin)
    assert "Validation passed" in claude.command(
        "plugin", "validate", "--strict", f".claude-plugin/{manifest}"
    )
