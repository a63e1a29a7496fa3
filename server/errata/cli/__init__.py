"""The command line: a module for each command, and the one place where errors become exit codes."""

import importlib
import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from errata import __version__
from errata.errors import ErrataError, explain

COMMANDS = {
    "Records": ("add", "list", "show", "edit", "recall", "forget", "restore", "resolve"),
    "Insight": ("stats", "report", "prune"),
    "Setup": ("demo", "doctor", "index", "serve", "hook"),
}
WRONG_CALL = 2


def main(arguments: Sequence[str] | None = None) -> int:
    # Whatever the locale, files and pipes are UTF-8.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    words = [_as_utf8(word) for word in (sys.argv[1:] if arguments is None else arguments)]
    try:
        code = application(words[:1])(words or ["--help"], prog_name="errata", standalone_mode=False)
    except typer.Abort:
        return 130
    except typer.TyperException as error:
        place = getattr(getattr(error, "ctx", None), "command_path", "errata")
        message = f"{' '.join(error.format_message().split()).rstrip('.')}. See `{place} --help`."
    except (ErrataError, OSError) as error:
        message = explain(error)
    else:
        return code if isinstance(code, int) else 0
    from errata.records.display import one_line

    print(f"errata: {one_line(message)}", file=sys.stderr)
    return WRONG_CALL


def application(wanted: Sequence[str] = ()) -> typer.Typer:
    """With a command's name, only that command is loaded."""
    app = typer.Typer(
        pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
    )
    app.callback()(_options)
    every = [(panel, name) for panel, names in COMMANDS.items() for name in names]
    for panel, name in [pair for pair in every if pair[1] in wanted] or every:
        module = importlib.import_module(f"errata.cli.{name}{'_' * (name in ('list', 'import'))}")
        app.command(name, rich_help_panel=panel, context_settings=getattr(module, "CONTEXT", None))(
            module.run
        )
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"errata {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_print_version)
    ] = False,
) -> None:
    """Correct your coding agent once."""


def _as_utf8(word: str) -> str:
    """Under an ASCII locale, other letters arrive as escaped bytes."""
    try:
        return word.encode(errors="surrogateescape").decode()
    except UnicodeError:
        return word
