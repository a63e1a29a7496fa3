"""What all commands share: the memory, the common options, and output that suits a terminal or a pipe."""

import contextlib
import datetime as dt
import json
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from errata.errors import ErrataError
from errata.memory import Memory
from errata.records.display import excerpt, gist, harmless_json, one_line
from errata.records.record import Problem, Record
from errata.store.backlog import Progress
from errata.store.trash import Trashed

FINDING = 1
_QUIET_SECONDS = 1.0


def complete_id(incomplete: str) -> list[tuple[str, str]]:
    return _completions(incomplete, lambda memory: memory.snapshot().here)


def complete_trashed_id(incomplete: str) -> list[tuple[str, str]]:
    return _completions(incomplete, lambda memory: memory.trash.contents())


def _completions(start: str, source: Callable[[Memory], Iterable[Record | Trashed]]) -> list[tuple[str, str]]:
    with contextlib.suppress(ErrataError, OSError), Memory(download=False) as memory:
        titles = {one_line(r.id): one_line(r.title, 60) for r in source(memory) if r.id.startswith(start)}
        return list(titles.items())
    return []


Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Id = Annotated[str, typer.Argument(help="An id, its start, or the file's path.", autocompletion=complete_id)]
Ids = Annotated[list[str], typer.Argument(help="Ids, their starts, or paths.", autocompletion=complete_id)]


@contextlib.contextmanager
def opened(*, ranking: bool = False, download: bool = False) -> Iterator[Memory]:
    """The memory, read to the end. A command that ranks uses the model that is on disk."""
    with Memory(download=download) as memory:
        try:
            with progress() as show:
                memory.catch_up(show, index=ranking)
            yield memory
        except ErrataError as error:
            # It may quote an argument.
            raise ErrataError(excerpt(str(error))) from error
        finally:
            for warning in memory.take_warnings():
                note(f"errata: {excerpt(warning)}")


@contextlib.contextmanager
def progress() -> Iterator[Progress]:
    """On standard error, once the work has proved long: one line in a terminal, a line at times in a log."""
    live, due, shown = sys.stderr.isatty(), 0.0, False

    def show(stage: str, done: int, total: int) -> None:
        nonlocal due, shown
        # Counted from the first report, which comes after the model has loaded.
        due = due or time.monotonic() + _QUIET_SECONDS
        if time.monotonic() >= due:
            due, shown = time.monotonic() + (0.1 if live else 5), True
            line = f"{stage}: {done:,} of {total:,}"
            print(f"\r{line:<50}" if live else line, end="" if live else "\n", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if live and shown:
            print(f"\r{'':<50}\r", end="", file=sys.stderr, flush=True)


def note(text: str) -> None:
    print(text, file=sys.stderr)


def find(memory: Memory, id: str) -> Record:
    return memory.snapshot().get(id, prefix=True)


def opened_at(memory: Memory, root: Path) -> Memory:
    """The same memory as seen from another work tree, with that one's files read."""
    if root == memory.project.base:
        return memory
    place = memory.at(root) or memory
    place.catch_up(index=False)
    return place


def print_json(data: object) -> None:
    def plain(value: object) -> object:
        if isinstance(value, Record | Problem):
            return asdict(value)
        return value.isoformat() if isinstance(value, dt.date) else str(value)

    print(harmless_json(json.dumps(data, indent=2, default=plain, ensure_ascii=False)))


def respond(as_json: bool, data: object, lines: Iterable[str]) -> None:
    if as_json:
        print_json(data)
    else:
        print(*lines, sep="\n")


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """In a pipe: no heading, and a tab between the cells. The last column is the one that wraps."""
    cells = [[one_line(str(cell)) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        sys.stdout.writelines("\t".join(row) + "\n" for row in cells)
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="dim")
    for column in columns:
        table.add_column(column, no_wrap=column != columns[-1], style="cyan" if column == "id" else "")
    for row in cells:
        table.add_row(*map(Text, row))
    Console().print(table)


def print_records(records: Iterable[Record], muted: Collection[str] = ()) -> None:
    rows = ((r.id, kind_of(r, is_muted=r.id in muted), r.date or "-", gist(r)) for r in records)
    print_table(("id", "kind", "date", "record"), rows)


def kind_of(record: Record, *, is_muted: bool = False) -> str:
    marks = {
        "standing": record.always,
        record.scope: record.scope in ("private", "global"),
        record.status: record.status != "open",
        "muted": is_muted,
    }
    return ",".join([record.kind, *(mark for mark, applies in marks.items() if applies)])
