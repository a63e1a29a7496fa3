"""The edits that put the server into a client's settings, and take it out. Nothing is written here."""

from pathlib import Path

from errata.clients.install import codex_hooks, launch
from errata.clients.install.known import Client, Machine
from errata.clients.install.settings_file import SettingsFile

_PROJECT = "CLAUDE_PROJECT_DIR"


def added(
    client: Client, machine: Machine, project: Path | None, *, blank: bool = False
) -> list[SettingsFile]:
    """With `blank`, as if the user had no settings yet."""
    settings, *hooks = files = _files(client, machine, blank=blank)
    keys = (client.servers, "errata")
    present, theirs = settings.get(keys, dict), settings.get((*keys, "env"), dict)
    if present.keys() & {"url", "serverUrl"}:
        raise settings.refusal("it has a remote server called `errata`")

    program, *arguments = launch.command(machine.env)
    env = launch.environment(machine.env) | ({_PROJECT: client.workspace} if client.workspace else {})
    # Windows takes `Path` and `PATH` for one variable.
    env = {name: value for name, value in env.items() if name not in map(str.upper, theirs)}
    env |= {_PROJECT: str(project)} if project else {}
    entry = {key: value for key, value in client.defaults.items() if key not in present}
    entry |= {"command": program, "args": arguments}
    if present:
        for key, value in entry.items():
            settings.put((*keys, key), value)
        for name, value in env.items():
            settings.put((*keys, "env", name), value)
    else:
        settings.put(keys, entry | ({"env": env} if env else {}))
    for file in hooks:
        codex_hooks.add(file)
    return files


def removed(client: Client, machine: Machine) -> list[SettingsFile]:
    settings, *hooks = files = _files(client, machine, blank=False)
    settings.drop((client.servers, "errata"))
    for file in hooks:
        codex_hooks.remove(file)
    return files


def knows_project(client: Client, settings: SettingsFile) -> bool:
    return client.starts_in_project or _PROJECT in settings.get((client.servers, "errata", "env"), dict)


def _files(client: Client, machine: Machine, *, blank: bool) -> list[SettingsFile]:
    path = client.file(machine)
    paths = [path, path.with_name("hooks.json")] if client.has_hooks else [path]
    return [SettingsFile(each, blank=blank) for each in paths]
