"""Four made-up months in the candle shop's code, for the demo's dashboard."""

import contextlib
import datetime as dt
import json
import os
import sqlite3
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from errata.checks import scores
from errata.hooks.runner import Hooks
from errata.learning import history
from errata.learning.trial import try_checks
from errata.memory import Memory
from errata.records.record import CheckData, Record
from errata.store.journal import DAY
from errata.tools import TOOLS

_DAYS = 111


def _lesson(category: str, title: str, pattern: str, what_happened: str = "") -> Record:
    return Record("lesson", title, category=category, pattern=pattern, what_happened=what_happened)


def _rule(title: str, why: str, when: str) -> Record:
    return Record("rule", title, why=why, when=(when,))


def _forbidding(title: str, why: str, forbid: str, catches: str, allows: str) -> Record:
    check: CheckData = {"target": "command", "forbid": forbid, "catches": (catches,), "allows": (allows,)}
    return Record("rule", title, why=why, checks=(check,))


_PNPM = _forbidding(
    "Use pnpm, never npm",
    "npm writes a second lock file.",
    r"^npm (install|i|add)\b",
    "npm i x",
    "pnpm add x",
)
_PUSH = _forbidding(
    "Never force-push", "It lost a day's work.", r"^git push .*--force\b", "git push --force", "git push"
)
# Each record, with how many days ago it was given, and given again.
_RECORDS: tuple[tuple[Record, tuple[int, ...]], ...] = (
    (_PNPM, (111,)),
    (_PUSH, (88,)),
    (Record("rule", "No exclamation marks in replies", always=True), (109, 83, 52, 33, 9)),
    (_rule("Give every photo an alt text", "Screen readers need it.", "add a product photo"), (96, 45)),
    (_rule("Never edit an old migration", "It has run already.", "change the orders table"), (103,)),
    (_rule("Store times in UTC", "The clocks change twice a year.", "show the time of an order"), (69,)),
    (Record("rule", "Coupon codes ignore case", paths=("storefront/coupons/**",)), (48,)),
    (Record("rule", "Reuse the helpers in storefront/lib", review=True), (63,)),
    (Record("context", "Payments", text="Cards are charged when the order ships."), (108,)),
    (
        _lesson(
            "misunderstanding",
            "Keep prices in whole cents, never in floats",
            "Float prices",
            "A total was off by a fraction of a cent.",
        ),
        (107, 99, 92, 80, 41, 5),
    ),
    (
        _lesson(
            "environment",
            "Start the test database before the tests",
            "Test database is down",
            "The agent took refused connections for a bug in the code.",
        ),
        (110, 105, 101, 95, 90, 86, 81, 75, 73, 66, 62, 55, 51),
    ),
    (
        _lesson("repetition", "A release needs the changelog, a tag and a sitemap", "Release steps"),
        (102, 94, 87, 79, 72, 65, 58, 54, 47, 43),
    ),
    (
        _lesson("missing-knowledge", "Generated API types are rebuilt, never edited", "Generated files"),
        (100, 93, 89, 78, 76, 67, 60, 53, 50, 44, 38),
    ),
    (
        _lesson("missing-knowledge", "Stock is counted for each scent and size", "Stock by variant"),
        (71, 49, 36, 24),
    ),
    (_lesson("tool-failure", "The label printer takes only PDF at 300 dpi", "Shipping labels"), (85, 34)),
    (_lesson("misunderstanding", "배송비는 할인 전 금액으로 계산한다", ""), (31,)),
    (_lesson("tool-failure", "The mail sandbox drops attachments over 2 MB", ""), (16,)),
    (
        Record(
            "decision",
            "A customer asks how long shipping takes",
            decision="edit",
            draft="Your order will arrive in 2 days.",
            corrected_text="We pour to order, so candles ship in 5 to 7 working days.",
            reason="Never promise a delivery date",
            pattern="Promised delivery dates",
        ),
        (97, 59, 39, 19),
    ),
    (Record("decision", "Offer gift wrap at checkout", decision="reject", reason="We have none"), (29,)),
    (Record("decision", "Rewrite the basket as a store", decision="reject", reason="Too large"), (12,)),
    (Record("decision", "A jar arrived cracked", decision="approve", reason="Send a new one"), (22,)),
)
# By days ago: the pattern, its resolution and the prescription's type.
_FIXES = {
    77: ("Float prices", "Added a line on prices to CLAUDE.md", "claude_md"),
    50: ("Test database is down", "The test script starts the database", "script"),
    42: ("Release steps", "Wrote a release skill with the steps", "skill"),
    37: ("Generated files", "Listed the generated folders in CLAUDE.md", "claude_md"),
}
# The agent's regrouping on the last day, without the ids.
_PRESCRIPTIONS: tuple[dict[str, Any], ...] = (
    {
        "name": "Float prices",
        "cause": "The payment API returns floats, and they spread.",
        "prescription_type": "check",
        "prescription": "Forbid parseFloat in the basket and the checkout.",
    },
    {
        "name": "Stock by variant",
        "cause": "The table is called products, but a row is one scent in one size.",
        "prescription_type": "claude_md",
        "prescription": "Say what a row is.",
    },
    {
        "name": "Promised delivery dates",
        "cause": "The agent assumes that candles are in stock.",
        "prescription_type": "review",
        "prescription": "Reread each reply for a promised date.",
    },
    {"name": "Shipping labels", "cause": "The printer is old, and is replaced in spring.", "declined": True},
)
# Every so many days: a prompt, and the command that the agent then tries.
_WORK = {
    3: ("Add a product photo for the fig candle", "git status"),
    5: ("Change the orders table to hold a gift note", "pnpm test"),
    7: ("Show the time of an order on the receipt", "pnpm test"),
    8: ("Install a date library with pnpm", "npm i dayjs"),
    23: ("Push the rebased branch", "git push --force"),
}
# One for each day of the month before.
_EARLIER_COMMANDS = ("npm i dayjs", "git status", "npm install", "pnpm test", "ls") * 5 + (
    "git push --force",
) * 3


def live_through(memory: Memory, today: dt.date) -> None:
    """Day by day, through the real write path and hooks."""
    hooks = Hooks(memory)
    coupons = memory.project.folder.parent / "storefront/coupons/codes.ts"
    coupons.parent.mkdir(parents=True)
    coupons.touch()
    for ago in range(_DAYS, -1, -1):
        day = today - dt.timedelta(days=ago)
        for period, (prompt, command) in _WORK.items():
            if ago % period == 0:
                _converse(hooks, f"{ago}-{period}", prompt, command)
        for record, days in _RECORDS:
            if ago in days:
                memory.save(replace(record, date=day))
        if ago in _FIXES:
            pattern, resolution, prescription = _FIXES[ago]
            fix = {
                "status": "resolved",
                "resolution": resolution,
                "prescription": prescription,
                "resolved": day,
            }
            memory.revise_all(dict.fromkeys(_open_ids(memory, pattern), fix))
        if ago:
            _age_by_a_day(memory)
    patterns = [each | {"ids": _open_ids(memory, each["name"])} for each in _PRESCRIPTIONS]
    TOOLS["report"].call(memory, {"patterns": patterns})
    _try_checks_on_the_month_before(memory, today - dt.timedelta(days=_DAYS))


def _try_checks_on_the_month_before(memory: Memory, first_day: dt.date) -> None:
    """As `errata check --history` does, on conversations from before there was a rule."""
    project, warn = memory.project, memory.warnings.append
    with tempfile.TemporaryDirectory() as folder:
        for ago, command in enumerate(_EARLIER_COMMANDS, 1):
            call = {"type": "tool_use", "id": f"call-{ago}", "name": "Bash", "input": {"command": command}}
            place = {"cwd": str(project.root), "timestamp": f"{first_day - dt.timedelta(ago)}T12:00:00Z"}
            entries = [
                {"type": role, "message": {"role": role, "content": content}, **place}
                for role, content in (("user", f"Go on with task {ago}"), ("assistant", [call]))
            ]
            lines = "".join(f"{json.dumps(entry)}\n" for entry in entries)
            Path(folder, f"{ago}.jsonl").write_text(lines, encoding="utf-8")
        transcripts = history.find(project, warn, Path(folder)).transcripts
        scores.keep(memory.journal, try_checks(project, memory.snapshot().rulebook, transcripts, warn))


def _open_ids(memory: Memory, pattern: str) -> list[str]:
    return [record.id for record in memory.snapshot().open if record.pattern == pattern]


def _converse(hooks: Hooks, session: str, prompt: str, command: str) -> None:
    events: dict[str, dict[str, Any]] = {
        "UserPromptSubmit": {"prompt": prompt},
        "PreToolUse": {"tool_name": "Bash", "tool_input": {"command": command}},
    }
    for name, fields in events.items():
        hooks.answer({"hook_event_name": name, "session_id": session, **fields})


def _age_by_a_day(memory: Memory) -> None:
    """The journal knows only the present, so all that it holds so far is moved into the past."""
    with contextlib.closing(sqlite3.connect(memory.settings.state / "journal.db")) as db, db:
        db.execute("UPDATE events SET time = time - ?", [DAY])
        db.execute("UPDATE tallies SET first = first - ?, last = last - ?", [DAY, DAY])
    # The report counts only what came after a rule's file last changed.
    for file in (memory.project.folder / "rules").glob("*.md"):
        os.utime(file, (file.stat().st_mtime - DAY,) * 2)
