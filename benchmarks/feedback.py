"""Noticing corrections: the nudge through the real hook, and the digest through the real command."""

import datetime as dt
import json
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from benchmarks import sets
from benchmarks.harness import ERRATA, Client, Options, print_table, sandbox
from benchmarks.sets import Row
from benchmarks.train import FEEDBACK
from errata.cli.scan import DIGEST_LENGTH
from errata.wording.unasked import NUDGE

# Some of what clients and their hosts write in the user's name.
_MACHINE_TEXT = (
    "Implement the following plan",
    "The user wants to clarify",
    "Operation stopped by hook",
    "read the full transcript at",
    "Request interrupted",
    "This session is being continued",
    "Base directory for this skill",
    "system_instruction",
    "task-notification",
)


def run(options: Options) -> None:
    table = list(nudged_on_written_messages().items())
    if options.real:
        lines = (options.real / "messages.jsonl").read_text(encoding="utf-8").splitlines()
        messages = [json.loads(line) for line in lines]
        table = [*_nudged_on_real_messages(messages).items(), *table]
        _digests(messages)
    shares = [(name, f"{sum(hits)} of {len(hits)} ({mean(hits):.3f})") for name, hits in table]
    print_table("The nudge", ("Messages", "Nudged"), shares)
    if options.transcripts:
        _whole_transcripts(options.transcripts)


def nudged_on_written_messages() -> dict[str, list[bool]]:
    messages = [row | {"conversation": n} for n, row in enumerate(sets.rows("feedback/messages.jsonl"))]
    nudged = defaultdict(list)
    for row, was_nudged in zip(messages, _nudges(messages), strict=True):
        if row["label"] not in FEEDBACK:
            nudged[f"Model-written: {row['label']}"].append(was_nudged)
            continue
        nudged["Model-written: corrections and rules"].append(was_nudged)
        if row["lang"] == "ko":
            nudged["Model-written: corrections and rules in Korean"].append(was_nudged)
    return dict(sorted(nudged.items()))


def _nudged_on_real_messages(messages: Sequence[Row]) -> dict[str, list[bool]]:
    nudged = defaultdict(list)
    for row, was_nudged in zip(messages, _nudges(messages), strict=True):
        nudged[f"Real: {row['label']}"].append(was_nudged)
    return dict(sorted(nudged.items()))


def _nudges(messages: Sequence[Row]) -> list[bool]:
    with sandbox("none") as box, Client(box) as client:
        answers = [
            client.hook("UserPromptSubmit", str(m["conversation"]), prompt=m["text"]) for m in messages
        ]
    return [NUDGE in answer.get("additionalContext", "") for answer in answers]


def _digests(messages: Sequence[Row]) -> None:
    """A theme is shown if the digest quotes from one of its messages."""
    table = []
    for project in dict.fromkeys(row["project"] for row in messages):
        said = [row for row in messages if row["project"] == project]
        with sandbox("none") as box:
            _write_transcripts(said, box.project)
            text = box.run(*ERRATA, "scan", "--digest", ".")
        assert len(text) <= DIGEST_LENGTH
        quotes = [line.partition('"')[2][:-1].rstrip("…") for line in text.splitlines() if line.endswith('"')]
        conversations, shown = defaultdict(set), set()
        for row in said:
            if theme := row.get("theme"):
                conversations[theme].add(row["conversation"])
                if any(_quotes_from(quote, row["text"]) for quote in quotes):
                    shown.add(theme)
        repeated = {theme for theme, where in conversations.items() if len(where) > 1}
        found = f"{len(shown & repeated)} of {len(repeated)}", f"{len(shown)} of {len(conversations)}"
        table.append((project, len(said), len(quotes), f"{len(text):,}", *found))
    columns = ("Project", "Messages", "Lines", "Characters", "Repeated themes shown", "All themes shown")
    print_table("The digest, on real messages", columns, table)


def _quotes_from(quote: str, message: str) -> bool:
    """A few words, such as "thoughts?", may come from anywhere."""
    whole = " ".join(message.split())
    return quote[:60] in whole and len(quote) >= min(len(whole), 25)


def _write_transcripts(said: Sequence[Row], folder: Path) -> None:
    for number, row in enumerate(said):
        sent = dt.datetime(2026, 1, 1, tzinfo=dt.UTC) + dt.timedelta(minutes=number)
        entry = {"type": "user", "message": {"content": row["text"]}, "timestamp": sent.isoformat()}
        with (folder / f"{row['conversation']}.jsonl").open("a", encoding="utf-8") as file:
            print(json.dumps(entry), file=file)


def _whole_transcripts(folder: Path) -> None:
    with sandbox("none") as box:
        began = time.perf_counter()
        found = json.loads(box.run(*ERRATA, "scan", "--digest", "--json", str(folder.resolve())))
        seconds = time.perf_counter() - began
    megabytes = sum(file.stat().st_size for file in folder.rglob("*.jsonl")) // 10**6
    by_machines = [line for line in found["lines"] if any(mark in line["text"] for mark in _MACHINE_TEXT)]
    print_table(
        "The digest, on whole transcripts",
        ("Transcripts", "MB", "Seconds", "Lines", "Lines of a client's own text"),
        [(found["conversations"], megabytes, seconds, len(found["lines"]), len(by_machines))],
    )
