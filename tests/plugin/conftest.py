import os

import pytest
from filelock import FileLock

from tests.plugin import machine
from tests.plugin.client import Claude


@pytest.fixture(scope="session")
def client():
    return machine.pinned_client()


@pytest.fixture(scope="session")
def installed(client, tmp_path_factory):
    """A folder, shared by all workers, with a copy of the `plugin` and a `config` that has it installed."""
    base = tmp_path_factory.getbasetemp()
    shared = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "내 플러그인"
    shared.mkdir(exist_ok=True)
    with FileLock(shared / "lock"):
        if not (shared / "ready").exists():
            claude = Claude(client, shared / "config", shared / "home", tmp_path_factory.mktemp("first"))
            claude.command("plugin", "marketplace", "add", machine.copy_checkout(shared / "plugin"))
            claude.command("plugin", "install", "errata@errata")
            # Only a conversation starts servers in an untrusted folder. On a slow network, this first
            # start must not give way to the stand-in server, and may outlast a conversation.
            script = shared / "config/plugins/data/errata-errata/errata"
            for _ in range(10):
                claude.run("Hello.", env={"MCP_TIMEOUT": "560000"})
                if script.exists():
                    break
            assert script.exists(), script.with_name("install.log").read_text(encoding="utf-8")
            (shared / "ready").touch()
    return shared


@pytest.fixture
def claude(client, installed, tmp_path):
    """Claude Code with the plugin installed, in a new git project, for a user with no records."""
    project = tmp_path / "shop"
    machine.run("git", "init", "--quiet", "--initial-branch", "main", project)
    return Claude(client, installed / "config", tmp_path / "user", project)
