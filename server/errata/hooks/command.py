"""Events that come on a command's standard input, and the settings under which they are answered."""

import contextlib
import json
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from errata.clients.client import Client
from errata.clients.event import whole_characters
from errata.clients.install import installing, launch
from errata.clients.install.machine import Machine
from errata.clients.install.settings_file import SettingsFile
from errata.clients.registry import CLIENTS
from errata.errors import ErrataError, explain
from errata.hooks.runner import Hooks
from errata.memory import Memory
from errata.settings import Settings
from errata.wording import notices


def answer_alone(client: str, text: str) -> str:
    """The answer of a process that lives for one event. It never raises."""
    program = "errata"
    try:
        program = Settings.from_env().command
        event = read_event(text, client)
        settings = _settings_for(client, event) if client else Settings.from_env()
        # Never closed, since that could wait for work that has missed its deadline.
        answer = Hooks(Memory(settings, download=False)).answer(event)
    except Exception as error:
        answer = {"systemMessage": notices.failure_notice(explain(error), program)}
    return json.dumps(answer, ensure_ascii=False)


def read_event(text: str, client: str) -> dict[str, Any]:
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(event := json.loads(whole_characters(text.lstrip("\ufeff"))), dict):
            return event | {"client": client} if client else event
    raise ErrataError("the hook expects one JSON object on standard input")


def server_variables(client: Client) -> dict[str, str]:
    """Those of the server's entry in the client's settings, which gives them to no hook."""
    if client.has_plugin:
        return {}
    try:
        found = installing.server_variables(client, SettingsFile(client.settings_file(Machine.this())))
    except (ErrataError, OSError):
        return {}
    # Only the client can fill in a placeholder, and a hook has a PATH already.
    return {name: str(value) for name, value in found.items() if "$" not in str(value) and name != "PATH"}


def deciding(variables: Mapping[str, str]) -> dict[str, str]:
    """Those on which an answer depends."""
    return {name: value for name, value in variables.items() if name.startswith("ERRATA_") and value}


def _settings_for(name: str, event: Mapping[str, Any]) -> Settings:
    """Those that the client's own server has."""
    if name not in CLIENTS:
        raise ErrataError(f"--client takes one of {', '.join(CLIENTS)}")
    # Libraries read some of them, such as the folder of the models.
    os.environ.update(server_variables(CLIENTS[name]))
    settings, folder = Settings.from_env(), CLIENTS[name].parse(event).cwd
    # A client may run its hooks in a folder of its own.
    if os.path.isdir(folder) and not os.environ.get(launch.PROJECT):
        return replace(settings, start=Path(folder).resolve())
    return settings
