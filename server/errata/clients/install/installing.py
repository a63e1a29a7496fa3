"""The edits that add the server and its hooks to a client's settings, or remove them. None is written."""

from pathlib import Path

from errata.clients.client import Client
from errata.clients.install import hook_lists, launch
from errata.clients.install.machine import Machine
from errata.clients.install.settings_file import SettingsFile


def added(
    client: Client, machine: Machine, project: Path | None, *, blank: bool = False
) -> list[SettingsFile]:
    """The file of servers comes first. With `blank`, as if the user had no settings yet."""
    files = _files(client, machine, blank=blank)
    _add_server(files[0], client, machine, project)
    if hooks := client.hook_settings(machine):
        hook_lists.add(files[-1], hooks)
    return files


def removed(client: Client, machine: Machine) -> list[SettingsFile]:
    files = _files(client, machine, blank=False)
    files[0].drop((client.servers_key, "errata"))
    if hooks := client.hook_settings(machine):
        hook_lists.remove(files[-1], hooks)
        # A file of servers alone needs its key. One for all settings most likely got these two from us.
        if len(files) == 1 and files[0].change:
            files[0].drop_if_empty(("hooks",))
            files[0].drop_if_empty((client.servers_key,))
    return files


def knows_project(client: Client, settings: SettingsFile) -> bool:
    return client.starts_in_project or launch.PROJECT in server_variables(client, settings)


def server_variables(client: Client, settings: SettingsFile) -> dict[str, object]:
    return settings.get((client.servers_key, "errata", "env"), dict)


def _add_server(settings: SettingsFile, client: Client, machine: Machine, project: Path | None) -> None:
    keys = (client.servers_key, "errata")
    present = settings.get(keys, dict)
    if present.keys() & {"url", "serverUrl", "httpUrl"}:
        raise settings.refusal("it has a remote server called `errata`")

    env = launch.environment(machine.env)
    if client.workspace:
        env[launch.PROJECT] = client.workspace
    for name in server_variables(client, settings):
        # Windows takes `Path` and `PATH` for one variable.
        env.pop(name.upper(), None)
    if project:
        env[launch.PROJECT] = str(project)

    program, *arguments = launch.command(machine.env)
    entry = {key: value for key, value in client.server_defaults.items() if key not in present}
    entry |= {"command": program, "args": arguments}
    if not present:
        settings.put(keys, entry | {"env": env} if env else entry)
        return
    for key, value in entry.items():
        settings.put((*keys, key), value)
    for name, value in env.items():
        settings.put((*keys, "env", name), value)


def _files(client: Client, machine: Machine, *, blank: bool) -> list[SettingsFile]:
    paths = [client.settings_file(machine)]
    if (hooks := client.hook_settings(machine)) and hooks.file not in paths:
        paths.append(hooks.file)
    return [SettingsFile(path, blank=blank) for path in paths]
