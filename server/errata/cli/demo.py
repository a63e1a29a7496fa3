"""A made-up candle shop, through the same tools and hooks that an agent uses."""

import contextlib
import datetime as dt
import re
import tempfile
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from errata.cli import sample_history
from errata.cli.dashboard import Open, Out, present, private_file
from errata.cli.index import fetch_model
from errata.errors import ErrataError
from errata.hooks.runner import Hooks
from errata.memory import Memory
from errata.report.dashboard import figures, page
from errata.settings import Settings
from errata.store.project import git
from errata.tools import TOOLS

_DOWNLOAD_SECONDS = 90
_FEEDBACK: tuple[tuple[str, str, dict[str, Any]], ...] = (
    (
        "Monday: the owner edits a reply about shipping times.",
        "record_decision",
        {
            "task": "A customer asks how long shipping takes",
            "decision": "edit",
            "draft": "Your order will arrive in 2 days.",
            "corrected_text": "We pour to order, so candles ship in 5 to 7 working days.",
            "reason": "Never promise a delivery date",
            "when": ["when will my order arrive", "how long is delivery"],
        },
    ),
    (
        "Tuesday: the owner rejects an offer of gift wrap.",
        "record_decision",
        {
            "task": "A customer asks for gift wrap",
            "decision": "reject",
            "draft": "Of course, gift wrap is free!",
            "reason": "We have no gift wrap. Offer a handwritten card",
            "when": ["can you wrap it as a present", "gift options"],
        },
    ),
    (
        "Wednesday: the owner approves a reply about a broken jar...",
        "record_decision",
        {
            "task": "A jar arrived cracked",
            "decision": "approve",
            "reason": "Apologise once and send a new one, with no photo asked",
            "when": ["damaged order", "broken candle"],
        },
    ),
    (
        "...and lays down a standing rule.",
        "add_rule",
        {"rule": "No exclamation marks in replies to customers"},
    ),
)
_QUESTIONS = (
    "How long does shipping take? I need my order by Friday.",
    "Could you gift wrap it? It is a present.",
    "Is your soy wax vegan?",
)
_RULE = {
    "title": "Use pnpm, never npm",
    "why": "npm writes a second lock file.",
    "checks": {
        "target": "command",
        "forbid": r"^npm (install|i|add)\b",
        "catches": "npm i x",
        "allows": "pnpm add x",
    },
}
_LESSON = {
    "category": "misunderstanding",
    "lesson": "Keep prices in whole cents, never in floats",
    "pattern": "float prices",
}


def run(
    keep: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Leave the files in this new folder.")
    ] = None,
    dashboard: Annotated[
        bool, typer.Option("--dashboard", help="Show the dashboard instead, on four made-up months.")
    ] = False,
    out: Out = None,
    show: Open = True,
) -> None:
    """See Errata work on a made-up candle shop, in a temporary folder."""
    if out and not dashboard:
        raise ErrataError("--out names the dashboard's file. Add --dashboard.")
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))).resolve()
        shop = keep.expanduser().resolve() if keep else scratch / "candle-shop"
        if shop.exists() and any(shop.iterdir()):
            raise ErrataError(f"{shop} is not empty. Give --keep a new folder.")
        shop.mkdir(parents=True, exist_ok=True)
        git(shop, "init", "--quiet")
        # Of the user's settings only the model counts: nothing of theirs is read, written or sent.
        user = Settings.from_env()
        own = Settings(start=shop, home=scratch / "home", cache=scratch / "cache", state=scratch / "state")
        memory = stack.enter_context(Memory(replace(own, models=user.models, command=user.command)))
        model = fetch_model(memory, _DOWNLOAD_SECONDS)
        if dashboard:
            today = dt.date.today()
            sample_history.live_through(memory, today)
            html = page.render(figures.gather(memory, today), sample=True)
            # The browser reads it after the temporary folder is gone.
            present(html, out or private_file(user, "demo"), show=show)
        else:
            print(f"Recall uses {model}." if model else "No model is at hand, so recall uses keywords alone.")
            _Demo(memory).play()
        if keep:
            print(f"\nThe records are in {shop / '.errata'}")


class _Demo:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._hooks = Hooks(memory)

    def play(self) -> None:
        _heading("1. A candle shop gives three days of feedback")
        for story, tool, arguments in _FEEDBACK:
            _show(story, self._call(tool, **arguments).partition("\n")[0])

        _heading("2. A new conversation, in which the agent calls no tool")
        _show("It starts with the briefing:", self._hook("SessionStart", source="clear"))
        for question in _QUESTIONS:
            said = self._hook("UserPromptSubmit", prompt=question)
            _show(f'With "{question}" it reads:', said or "(nothing: no earlier correction applies)")

        _heading("3. A rule with a check cannot be forgotten")
        _show("The shop's developer says to use pnpm:", self._call("add_rule", **_RULE))
        attempt = {"tool_name": "Bash", "tool_input": {"command": "cd storefront && npm i dayjs"}}
        _show(
            "The agent tries `cd storefront && npm i dayjs`, and reads:", self._hook("PreToolUse", **attempt)
        )

        _heading("4. A coding lesson is logged, resolved, and comes back")
        first = self._call("log", **_LESSON, what_happened="The basket showed 19.990000001")
        _show("The agent logs a mistake in the shop's code:", first.partition("\n")[0])
        fix = {"resolution": "Added a line on prices to CLAUDE.md", "prescription_type": "claude_md"}
        _show("It is fixed:", self._call("resolve", ids=re.findall(r"^\[(.+?)\]", first), **fix))
        _show("It happens again:", self._call("log", **_LESSON, what_happened="A refund was a cent short"))
        _show("The report leads with it:", self._call("report", save=True).rpartition("\nProposals")[0])

    def _call(self, tool: str, **arguments: Any) -> str:
        return TOOLS[tool].call(self._memory, arguments)

    def _hook(self, name: str, **fields: Any) -> str:
        answer = self._hooks.answer({"hook_event_name": name, "session_id": "demo", **fields})
        specific = answer.get("hookSpecificOutput", {})
        return str(
            specific.get("permissionDecisionReason")
            or specific.get("additionalContext")
            or answer.get("systemMessage", "")
        )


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
