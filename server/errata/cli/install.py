import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from errata.cli.terminal import note
from errata.clients.install import installing, launch
from errata.clients.install.known import ANY_OTHER, CLIENTS, Client, Machine
from errata.clients.install.settings_file import SettingsFile
from errata.errors import ErrataError
from errata.records.masking import mask
from errata.settings import Settings
from errata.store.writer import Writer

INSTRUCTIONS = (
    "Before each task, call Errata's recall_corrections with the task, and follow the records that apply.",
    "When I correct you or state a rule, save the lesson with Errata's log, add_rule or record_decision.",
)
_NAMES = ", ".join(CLIENTS)

Name = Annotated[
    str | None,
    typer.Argument(help=f"One of {_NAMES}.", autocompletion=lambda: [*CLIENTS]),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the changes, and write nothing.")]
Remove = Annotated[bool, typer.Option("--remove", help="Take Errata out again. The records stay.")]
Print = Annotated[
    bool, typer.Option("--print", help="Print the settings to add by hand; with no client, for any other.")
]
Project = Annotated[
    Path | None,
    typer.Option(
        metavar="FOLDER",
        exists=True,
        file_okay=False,
        resolve_path=True,
        help="Always use this project, in a client that cannot say which is open.",
    ),
]


def run(
    client: Name = None,
    dry_run: DryRun = False,
    remove: Remove = False,
    by_hand: Print = False,
    project: Project = None,
) -> None:
    """Add the server to the settings of Cursor, Codex, Windsurf or Claude Desktop."""
    if client not in CLIENTS and (client or not by_hand):
        raise ErrataError(
            f"Name one of {_NAMES}. Claude Code has the plugin; for any other client, give --print alone."
        )
    if remove and (by_hand or project):
        raise ErrataError("--remove goes with neither --print nor --project. Leave one out.")
    chosen, machine = CLIENTS[client] if client else ANY_OTHER, Machine(sys.platform, Path.home(), os.environ)
    if remove:
        if not _apply(installing.removed(chosen, machine), dry_run=dry_run):
            print(f"Errata is not in the settings of {chosen.name}.")
        return
    files = installing.added(chosen, machine, project, blank=by_hand)
    if by_hand:
        for file in files:
            note(f"Add this to {file.path if client else 'the MCP settings of your client'}:")
            print(file.text, end="", flush=True)
        note("\n".join(_advice(chosen, files[0])))
    elif not _apply(files, dry_run=dry_run):
        print(f"Errata is already in the settings of {chosen.name}.")
    elif not dry_run:
        print(*_advice(chosen, files[0]), sep="\n")
    if launch.is_temporary():
        note("errata: this copy lies in a cache, which may be cleared. Install it with `uv tool install`.")


def _apply(files: Sequence[SettingsFile], *, dry_run: bool) -> bool:
    """Whether anything differs."""
    changes = {file: change for file in files if (change := file.change)}
    if changes and not dry_run:
        Writer(Settings.from_env().state).apply(list(changes.values()))
    for file in changes:
        print(
            mask("\n".join([f"Would change {file.path}", *file.diff()])) if dry_run else f"Wrote {file.path}"
        )
    return bool(changes)


def _advice(client: Client, settings: SettingsFile) -> Iterator[str]:
    if client.next_step:
        yield client.next_step
    if not installing.knows_project(client, settings):
        yield "Unless the server is started in a project, it uses the central records; --project names one."
    if not client.has_hooks:
        yield "Add these lines to the agent's instructions, since no hook will remind it:"
        yield from (f"  {line}" for line in INSTRUCTIONS)
