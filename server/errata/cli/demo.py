"""A made-up candle shop, through the same tools and hooks that an agent uses."""

import contextlib
import datetime as dt
import functools
import shlex
import signal
import tempfile
import textwrap
import threading
import webbrowser
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from errata.cli import sample_history
from errata.cli.candle_shop import (
    CRACKED_JAR,
    GIFT_WRAP,
    LESSON,
    PNPM_RULE,
    QUESTIONS,
    SHIPPING,
    STANDING_RULE,
    Agent,
)
from errata.cli.dashboard import Open, Out, present, private_file
from errata.cli.index import fetch_model
from errata.errors import ErrataError
from errata.memory import Memory
from errata.report.dashboard import figures, page
from errata.settings import Settings
from errata.store.git import git

_DOWNLOAD_SECONDS = 90


def run(
    keep: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Leave the files in this new folder.")
    ] = None,
    dashboard: Annotated[
        bool, typer.Option("--dashboard", help="Show the dashboard instead, on four made-up months.")
    ] = False,
    web: Annotated[bool, typer.Option("--web", help="Try it yourself, on a page in the browser.")] = False,
    port: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=65535, help="For --web. By default, any free one.")
    ] = None,
    out: Out = None,
    show: Open = True,
) -> None:
    """See Errata work on a made-up candle shop, in a temporary folder."""
    if out and not dashboard:
        raise ErrataError("--out names the dashboard's file. Add --dashboard.")
    if port is not None and not web:
        raise ErrataError("--port is for the page in the browser. Add --web.")
    if web and dashboard:
        raise ErrataError("Give --web or --dashboard, not both. The page links to the dashboard.")
    with contextlib.ExitStack() as stack:
        if web:
            stack.enter_context(_until_stopped())
        memory = stack.enter_context(_new_shop(keep))
        model = fetch_model(memory, _DOWNLOAD_SECONDS)
        if dashboard:
            # The browser reads it after the temporary folder is gone.
            present(_sample_dashboard(memory), out or private_file(Settings.from_env(), "demo"), show=show)
        else:
            print(f"Recall uses {model}." if model else "No model is at hand, so recall uses keywords alone.")
            if web:
                _serve(memory, port or 0, model, show=show)
            else:
                _play(Agent(memory))
    if keep:
        places = {"ERRATA_HOME": memory.settings.home, "ERRATA_STATE": memory.settings.state}
        variables = " ".join(f"{name}={shlex.quote(str(path))}" for name, path in places.items())
        print("\nIts history is kept apart from yours. For the same figures, run this in that folder:")
        print(f"  {variables} {memory.settings.command} stats")
        print(f"The records are in {memory.project.folder}")


@contextlib.contextmanager
def _new_shop(keep: Path | None = None) -> Iterator[Memory]:
    with tempfile.TemporaryDirectory(prefix="errata-demo-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        shop = keep.expanduser().resolve() if keep else scratch / "candle-shop"
        if shop.exists() and any(shop.iterdir()):
            raise ErrataError(f"{shop} is not empty. Give --keep a new folder.")
        shop.mkdir(parents=True, exist_ok=True)
        git(shop, "init", "--quiet")
        # Of the user's settings only the model counts: nothing of theirs is read, written or sent.
        user = Settings.from_env()
        apart = shop / ".git/errata-demo" if keep else scratch
        own = Settings(start=shop, home=apart / "home", cache=scratch / "cache", state=apart / "state")
        with Memory(replace(own, models=user.models, command=user.command)) as memory:
            yield memory


def _sample_dashboard(memory: Memory) -> str:
    today = dt.date.today()
    sample_history.live_through(memory, today)
    return page.render(figures.gather(memory.snapshot(), memory.journal, today), sample=True)


def _serve(memory: Memory, port: int, model: str | None, *, show: bool) -> None:
    from errata.cli.web_demo import site
    from errata.cli.web_demo.visit import Visit

    @functools.cache
    def sample_dashboard() -> str:
        with _new_shop() as other:
            return _sample_dashboard(other)

    with site.listen(port) as listener:
        port = listener.getsockname()[1]
        pages = site.build(Visit(memory), port, model, sample_dashboard)
        address = f"http://{site.LOOPBACK}:{port}/"
        print(f"The demo is at {address}\nPress Ctrl+C to stop it.", flush=True)
        if show:
            # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        site.serve(pages, listener)


@contextlib.contextmanager
def _until_stopped() -> Iterator[None]:
    """Being killed, or losing the terminal, is like Ctrl+C: the temporary folder is removed."""
    with contextlib.ExitStack() as stack, contextlib.suppress(KeyboardInterrupt):
        for name in ("SIGTERM", "SIGHUP"):
            if number := getattr(signal, name, None):
                before = signal.signal(number, signal.default_int_handler)
                stack.callback(signal.signal, number, before)
        yield


def _play(agent: Agent) -> None:
    _heading("1. A candle shop gives three days of feedback")
    saved = agent.record(SHIPPING, "edit", reason=SHIPPING.reason, correction=SHIPPING.correction)
    _show("Monday: the owner edits a reply about shipping times.", _first_line(saved))
    saved = agent.record(GIFT_WRAP, "reject", reason=GIFT_WRAP.reason)
    _show("Tuesday: the owner rejects an offer of gift wrap.", _first_line(saved))
    saved = agent.record(CRACKED_JAR, "approve", reason=CRACKED_JAR.reason)
    _show("Wednesday: the owner approves a reply about a broken jar...", _first_line(saved))
    _show("...and lays down a standing rule.", _first_line(agent.call("add_rule", **STANDING_RULE)))

    _heading("2. A new conversation, in which the agent calls no tool")
    _show("It starts with the briefing:", agent.hook("SessionStart", source="clear").text)
    for question in QUESTIONS:
        said = agent.hook("UserPromptSubmit", prompt=question).text
        _show(f'With "{question}" it reads:', said or "(nothing: no earlier correction applies)")

    _heading("3. A rule with a check cannot be forgotten")
    _show("The shop's developer says to use pnpm:", agent.call("add_rule", **PNPM_RULE))
    attempt = {"command": "cd storefront && npm i dayjs"}
    _show(
        "The agent tries `cd storefront && npm i dayjs`, and reads:",
        agent.hook("PreToolUse", tool_name="Bash", tool_input=attempt).text,
    )

    _heading("4. A coding lesson is logged, resolved, and comes back")
    first = agent.call("log", **LESSON, what_happened="The basket showed 19.990000001")
    _show("The agent logs a mistake in the shop's code:", _first_line(first))
    fix = {"resolution": "Added a line on prices to CLAUDE.md", "prescription_type": "claude_md"}
    _show("It is fixed:", agent.call("resolve", ids=[_saved_id(first)], **fix))
    again = agent.call("log", **LESSON, what_happened="A refund was a cent short")
    _show("It happens again:", again)
    stronger = {
        "name": LESSON["pattern"],
        "ids": [_saved_id(again)],
        "cause": "The payment API returns floats, and they spread.",
        "prescription_type": "check",
        "prescription": "Forbid parseFloat in the basket and the checkout.",
    }
    report = agent.call("report", patterns=[stronger]).partition("\nSeen once")[0]
    _show("The agent prescribes a stronger fix, which the report keeps for the team:", report)


def _saved_id(answer: str) -> str:
    return answer[1:].partition("]")[0]


def _first_line(answer: str) -> str:
    return answer.partition("\n")[0]


def _heading(text: str) -> None:
    typer.secho(f"\n{text}", bold=True)


def _show(story: str, output: str) -> None:
    print(f"\n{story}")
    for line in output.splitlines():
        indent = " " * (4 + len(line) - len(line.lstrip()))
        print(
            textwrap.fill(
                line.lstrip(),
                100,
                initial_indent=indent,
                subsequent_indent=indent + "  ",
                break_on_hyphens=False,
            )
        )
