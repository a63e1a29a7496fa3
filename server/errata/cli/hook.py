import sys
from typing import Annotated

import typer

from errata.hooks import command

# A hook that a later version has written is still answered.
CONTEXT = {"ignore_unknown_options": True, "allow_extra_args": True}

Sender = Annotated[
    str,
    typer.Option(metavar="NAME", help="The client that sends it, as in `errata install`. Else Claude Code."),
]


def run(client: Sender = "") -> None:
    """Answer one hook event from standard input. The exit status is always 0."""
    print(command.answer_alone(client, sys.stdin.read()))
