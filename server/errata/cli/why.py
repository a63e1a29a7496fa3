from typing import Annotated

import typer

from errata.cli.terminal import Json, opened, print_json
from errata.session import trail
from errata.session.trail import HookMoment
from errata.wording import why


def run(
    id: Annotated[str, typer.Argument(help="A record, to see also why it did not come.")] = "",
    as_json: Json = False,
) -> None:
    """Show what the agent was told in the latest conversation, and why."""
    with opened() as memory:
        snapshot, moments = memory.snapshot(), trail.of_latest(memory.journal, memory.project)
        record = snapshot.get(id, prefix=True) if id else None
        if as_json:
            told = [row for moment in reversed(moments) for row in _rows(moment)]
            if record:
                told = [row for row in told if row["id"] == record.id]
            print_json({"told": told, "why_not": why.why_not(record, moments, snapshot) if record else []})
        elif record:
            print(*why.one_record(record, moments, snapshot), sep="\n")
        else:
            print(*why.conversation(moments, snapshot), sep="\n")


def _rows(moment: HookMoment) -> list[dict[str, object]]:
    where = {"turn": moment.turn, "moment": moment.occasion, "subject": moment.subject}
    return [
        {"id": id, **where, "matched": matched, "score": moment.scores.get(id)}
        for id, matched in moment.told.items()
    ]
