from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from errata.cli.terminal import note
from errata.clients.client import Client
from errata.clients.install import installing, launch
from errata.clients.install.machine import Machine
from errata.clients.install.settings_file import SettingsFile
from errata.clients.registry import INSTALLABLE
from errata.errors import ErrataError
from errata.records.masking import mask
from errata.settings import Settings
from errata.store.writer import Writer

INSTRUCTIONS = (
    "Before each task, call Errata's recall_corrections with the task, and follow the records that apply.",
    "When I correct you or state a rule, save the lesson with Errata's log, add_rule or record_decision.",
)
_NAMES = ", ".join(INSTALLABLE)

Name = Annotated[
    str | None,
    typer.Argument(help=f"One of {_NAMES}.", autocompletion=lambda: [*INSTALLABLE]),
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
    """Add the server and its hooks to the settings of a client other than Claude Code."""
    if client not in INSTALLABLE and (client or not by_hand):
        raise ErrataError(
            f"Name one of {_NAMES}. Claude Code has the plugin; for any other client, give --print alone."
        )
    if remove and (by_hand or project):
        raise ErrataError("--remove goes with neither --print nor --project. Leave one out.")
    chosen, machine = INSTALLABLE[client] if client else Client(), Machine.this()
    writer = Writer(Settings.from_env().state)
    # Before the files are read: half of a killed run would pass for a finished one, and then be undone.
    writer.recover()
    if remove:
        if not _apply(writer, installing.removed(chosen, machine), dry_run=dry_run):
            print(f"Errata is not in the settings of {chosen.title}.")
        return

    files = installing.added(chosen, machine, project, blank=by_hand)
    advice = "\n".join(_advice(chosen, machine, files[0]))
    if by_hand:
        for file in files:
            note(f"Add this to {file.path if client else 'the MCP settings of your client'}:")
            print(file.text, end="", flush=True)
        note(advice)
    elif not _apply(writer, files, dry_run=dry_run):
        print(f"Errata is already in the settings of {chosen.title}.")
    elif not dry_run:
        print(advice)
    for obstacle in chosen.obstacles(files[0]):
        note(f"errata: {files[0].path}: {obstacle}")
    if launch.is_temporary():
        note("errata: this copy lies in a cache, which may be cleared. Install it with `uv tool install`.")


def _apply(writer: Writer, files: Sequence[SettingsFile], *, dry_run: bool) -> bool:
    """Whether anything differs."""
    changes = {file: change for file in files if (change := file.change)}
    if changes and not dry_run:
        writer.apply(list(changes.values()))
    for file, change in changes.items():
        if dry_run:
            print(mask("\n".join([f"Would change {file.path}", *file.diff()])))
        else:
            print(f"Deleted {file.path}" if change.after is None else f"Wrote {file.path}")
    return bool(changes)


def _advice(client: Client, machine: Machine, settings: SettingsFile) -> Iterator[str]:
    if client.next_step:
        yield client.next_step
    if not installing.knows_project(client, settings):
        yield "Unless the server is started in a project, it uses the central records; --project names one."
    if not client.hook_settings(machine):
        yield "Add these lines to the agent's instructions, since no hook will remind it:"
        yield from (f"  {line}" for line in INSTRUCTIONS)
