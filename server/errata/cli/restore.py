from collections import Counter
from typing import Annotated

import typer

from errata.cli.terminal import Json, complete_trashed_id, note, opened, print_json, print_table, respond
from errata.memory import Memory
from errata.records.display import line


def run(
    id: Annotated[
        str,
        typer.Argument(
            help="An id or its start. Without one, the trash is listed.", autocompletion=complete_trashed_id
        ),
    ] = "",
    back: Annotated[int, typer.Option(min=1, help="Which version in the trash; 1 is the newest.")] = 1,
    as_json: Json = False,
) -> None:
    """Bring back a record that was forgotten, or the version before a change."""
    with opened() as memory:
        if id:
            record = memory.restore(id, back)
            respond(as_json, record, [f"Restored: {line(record)}"])
        else:
            _list_trash(memory, as_json)


def _list_trash(memory: Memory, as_json: bool) -> None:
    seen: Counter[str] = Counter()
    rows = []
    for each in memory.trash.contents():
        seen[each.id] += 1
        when = each.time.isoformat(timespec="seconds" if as_json else "minutes")
        rows.append(
            {"id": each.id, "back": seen[each.id], "reason": each.reason, "time": when, "title": each.title}
        )
    if as_json:
        print_json(rows)
    elif rows:
        print_table(list(rows[0]), [list(row.values()) for row in rows])
    else:
        note("The trash is empty.")
