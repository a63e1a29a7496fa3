from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from errata.cli.terminal import Json, opened, progress, respond
from errata.clients.transcripts import Message
from errata.errors import ErrataError
from errata.learning import history
from errata.learning.scan import MOST_MESSAGES, Scan, scan
from errata.records.display import one_line
from errata.wording.phrases import counted

_EXAMPLES = 3


def run(
    path: Annotated[
        Path | None, typer.Argument(help="A transcript, or a folder of them.", exists=True)
    ] = None,
    everywhere: Annotated[
        bool, typer.Option("--all", help="Read the conversations of every project.")
    ] = False,
    since: Annotated[str, typer.Option(metavar="WHEN", help="From this date, or for `30d` or `6w`.")] = "",
    recorded: Annotated[bool, typer.Option("--recorded", help="Also list what a record covers.")] = False,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="At most this many groups.")] = 20,
    as_json: Json = False,
) -> None:
    """List the corrections in this project's past Claude Code conversations. Saves nothing."""
    if path and everywhere:
        raise ErrataError("Give a path or --all, not both.")
    first_day = history.first_day(since) if since else None
    with opened(ranking=True) as memory, progress() as show:
        past = history.find(memory.project, memory.warnings.append, path, everywhere=everywhere)
        files = past.transcripts
        said = history.messages(files, memory.warnings.append, show)
        if first_day:
            said = history.said_since(first_day, said)
        found = scan(memory, said, keep_recorded=recorded, progress=show)
    data = {
        "conversations": len(files),
        "recorded": found.recorded,
        "complete": found.complete,
        "more": len(found.groups[limit:]),
        "groups": [{"count": len(g), "messages": list(map(_fields, g))} for g in found.groups[:limit]],
    }
    if files:
        lines = [*_groups(found.groups[:limit], everywhere), *_summary(found, len(files), limit)]
    elif past.of_others or past.unplaced:
        lines = ["No conversation was started in this project. To read those of the others, add --all."]
    else:
        place = path or " or ".join(map(str, history.formats().values()))
        lines = [one_line(f"No conversations were found in {place}.")]
    respond(as_json, data, lines)


def _fields(message: Message) -> dict[str, object]:
    shown = {name: getattr(message, name) for name in ("text", "context", "folder", "transcript")}
    return {"date": message.time and message.time.date(), **shown}


def _groups(groups: list[list[Message]], with_folders: bool) -> Iterator[str]:
    for number, group in enumerate(groups, 1):
        yield f"Group {number}: {counted(len(group), 'message')}"
        for message in group[:_EXAMPLES]:
            yield f"   {message.time.date() if message.time else 'undated   '}  {message.text}"
            if message.context:
                yield f"{'':15}after: {message.context}"
            if with_folders and message.folder:
                yield f"{'':15}in: {message.folder}"
        if older := group[_EXAMPLES:]:
            yield f"   and {len(older)} earlier"
        yield ""


def _summary(found: Scan, conversations: int, limit: int) -> Iterator[str]:
    amount = counted(sum(map(len, found.groups)), "correction") if found.groups else "no new corrections"
    yield f"Found {amount} in {counted(conversations, 'conversation')}."
    if more := found.groups[limit:]:
        yield f"Not shown: {counted(len(more), 'group')}. To see all, add --limit {len(found.groups)}."
    if found.recorded:
        yield f"Left out as already recorded: {found.recorded}. To see them, add --recorded."
    if not found.complete:
        yield f"Only the newest {MOST_MESSAGES:,} were kept. For older ones, scan one file at a time."
    if found.groups:
        yield "Nothing was saved. In Claude Code, /errata:setup turns these into records."
