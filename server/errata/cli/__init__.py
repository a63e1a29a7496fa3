"""The command line: a module for each command, and the one place where errors become exit codes."""

import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn, cast

import typer
from typer.core import TyperGroup

from errata import __version__
from errata.errors import ErrataError, explain

COMMANDS = {
    "Records": ("add", "list", "show", "edit", "recall", "why", "forget", "restore", "resolve"),
    "Teams": ("share", "mute", "unmute"),
    "Checks": ("check",),
    "Insight": ("scan", "stats", "report", "dashboard", "prune"),
    "Exchange": ("import", "export", "publish"),
    "Setup": ("demo", "install", "doctor", "index", "serve", "hook"),
}
_MODULES = {"list": "list_", "import": "import_"}
WRONG_CALL = 2


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None and sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:
        _restart_in_utf8()
    # Whatever the locale, files and pipes are UTF-8.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        code = application(words[:1])(words or ["--help"], prog_name="errata", standalone_mode=False)
        sys.stdout.flush()
    except typer.Abort:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has had enough.
        _drop_unwritable_output()
        return 1
    except typer.TyperException as error:
        message = _usage_error(error)
    except (ErrataError, OSError) as error:
        message = explain(error)
        _drop_unwritable_output()
    else:
        return code if isinstance(code, int) else 0
    from errata.records.display import excerpt

    print(f"errata: {excerpt(message, 2000)}", file=sys.stderr)
    # A client takes a hook's failure for a denial.
    return 0 if words[:1] == ["hook"] else WRONG_CALL


def application(wanted: Sequence[str] = ()) -> TyperGroup:
    """With a command's name, only that command is loaded."""
    app = typer.Typer(
        rich_markup_mode="rich" if sys.stdout.isatty() else None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_options)
    every = [(panel, name) for panel, names in COMMANDS.items() for name in names]
    for panel, name in [pair for pair in every if pair[1] in wanted] or every:
        module = importlib.import_module(f"errata.cli.{_MODULES.get(name, name)}")
        app.command(name, rich_help_panel=panel, context_settings=getattr(module, "CONTEXT", None))(
            module.run
        )
    group = cast(TyperGroup, typer.main.get_command(app))
    for command in (group, *group.commands.values()):
        # In a pipe, the list of commands would cut these short.
        command.short_help = (command.help or "").partition("\n\n")[0]
        for parameter in command.params:
            # Typer would show `<bool>`, as if a flag took a value.
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""
    return group


def _drop_unwritable_output() -> None:
    """Python would try again at exit, complain, and change the exit status."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _usage_error(error: typer.TyperException) -> str:
    from errata.settings import Settings

    text = " ".join(error.format_message().split()).replace("Value error, ", "")
    place = getattr(getattr(error, "ctx", None), "command_path", "errata").removeprefix("errata")
    stop = "" if text.endswith((".", "?")) else "."
    return f"{text}{stop} See `{Settings.from_env().command}{place} --help`."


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


def _restart_in_utf8() -> NoReturn:
    """File names are UTF-8 too, which Python lets us choose only at its start. Never on macOS or Windows."""
    # What the locale could not decode is passed on as it came.
    words = (word.encode(errors="surrogateescape") for word in sys.orig_argv[1:])
    os.execv(sys.executable, [os.fsencode(sys.executable), b"-Xutf8", *words])
