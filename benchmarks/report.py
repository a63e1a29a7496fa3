"""The report, on a store and on one ten times as large."""

import datetime as dt
import random
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import stores
from benchmarks.harness import Options, print_table
from errata import Memory, Record, Settings
from errata.records.record import FOLDERS
from errata.records.writing import file_name, render
from errata.tools import TOOLS

_SIZES = (300, 3000)


def run(options: Options) -> None:
    table = []
    for name, named_share in (("none has a pattern", 0.0), ("most have a pattern", 0.8)):
        small, large = (_seconds(options.model, size, named_share) for size in _SIZES)
        table.append((name, 1000 * small, 1000 * large, large / small))
    print_table("The report", ("Lessons", "300 records, CPU ms", "3,000 records, CPU ms", "Ratio"), table)


def _seconds(model: str, size: int, named_share: float) -> float:
    """In a running server: the files are read, and the first report has filled the vectors' cache."""
    with TemporaryDirectory(prefix="errata-bench-") as name:
        folder = Path(name).resolve()
        for record in _history(size, named_share):
            file = folder / "project/.errata" / FOLDERS[record.kind] / file_name(record)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(render(record))
        places = {place: folder / place for place in ("home", "cache", "state")}
        with Memory(Settings(start=folder / "project", models=(model,), **places), download=False) as memory:
            memory.catch_up(index=False)
            times = []
            for _ in range(6):
                began = time.process_time()
                TOOLS["report"].call(memory, {})
                times.append(time.process_time() - began)
            return min(times)


def _history(size: int, named_share: float) -> Iterator[Record]:
    """A fifth are rules. A pattern has about five lessons, and those of its first months are resolved."""
    chance = random.Random(0)
    fixed_on = dt.date(2026, 4, 1)
    for number, rule in enumerate(stores.synthetic(size)):
        if number % 5 == 0:
            yield rule
            continue
        day = dt.date(2026, 1, 1) + dt.timedelta(chance.randrange(300))
        lesson = Record("lesson", rule.title, f"l-{number:06}", day, what_happened=rule.text)
        if chance.random() < named_share:
            lesson = replace(lesson, pattern=f"problem {chance.randrange(size // 8)}")
            if day < fixed_on:
                lesson = replace(
                    lesson, status="resolved", resolved=fixed_on, resolution=f"Fixed {lesson.pattern}"
                )
        yield lesson
