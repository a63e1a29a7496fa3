from typing import Annotated

import typer

from errata.cli.terminal import Json, opened, respond
from errata.report import report
from errata.tools.reporting import summary


def run(
    save: Annotated[bool, typer.Option("--save/--no-save", help="Write it to the reports folder.")] = True,
    as_json: Json = False,
) -> None:
    """Report what keeps coming back, with the lightest fix for each."""
    with opened(ranking=True) as memory:
        made = report.make(memory, save=save)
        data: dict[str, object] = {
            "file": made.file,
            "patterns": [vars(pattern) for pattern in made.patterns],
        }
        data["lifted"] = [{"id": rule.id, "title": rule.title, "count": count} for rule, count in made.lifted]
        data["unrecorded"] = len(made.unrecorded)
        respond(as_json, data, [summary(memory, made)])
