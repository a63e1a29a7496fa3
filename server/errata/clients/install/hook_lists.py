"""Our hooks among the user's, in a file that has a list for each event under `hooks`."""

from typing import Any

from errata.clients.client import HookSettings
from errata.clients.install import launch
from errata.clients.install.settings_file import Keys, SettingsFile


def add(file: SettingsFile, hooks: HookSettings) -> None:
    """Last, or where ours already is: a client may remember by position which hooks the user trusts."""
    for key, value in hooks.header.items():
        if not file.has((key,)):
            file.put((key,), value)
    for event, entry in hooks.entries.items():
        listed = file.get(("hooks", event), list)
        place = next(iter(_places(listed)), (len(listed),))
        is_in_their_group = len(place) > 1
        file.put(("hooks", event, *place), entry.get("hooks", [entry])[0] if is_in_their_group else entry)


def remove(file: SettingsFile, hooks: HookSettings) -> None:
    for event in hooks.entries:
        places = _places(file.get(("hooks", event), list))
        for place in reversed(places):
            file.drop(("hooks", event, *place))
        if places:
            file.drop_if_empty(("hooks", event))
    if hooks.is_own_file and not file.get(("hooks",), dict):
        file.delete()


def _places(entries: list[Any]) -> list[Keys]:
    """Of each entry that is wholly ours, and of each of our hooks in a group that has others too."""
    places: list[Keys] = []
    for number, entry in enumerate(entries):
        group = entry.get("hooks") if isinstance(entry, dict) else None
        members = group if isinstance(group, list) else [entry]
        ours = [index for index, hook in enumerate(members) if _is_ours(hook)]
        if ours and len(ours) == len(members):
            places.append((number,))
        else:
            places += ((number, "hooks", index) for index in ours)
    return places


def _is_ours(hook: object) -> bool:
    if not isinstance(hook, dict):
        return False
    calls_our_tool = (hook.get("server"), hook.get("tool")) == ("errata", "hook")
    return calls_our_tool or any(
        isinstance(text, str) and launch.is_hook_command(text) for text in hook.values()
    )
