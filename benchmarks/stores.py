"""Large stores, made by recombining the sentences of the evaluation sets."""

import datetime as dt
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks import sets
from errata.records.record import FOLDERS, CheckData, Record
from errata.records.writing import file_name, render

CHECKS = 200


def synthetic(count: int, seed: int = 0) -> Iterator[Record]:
    """No two texts are equal, so none is embedded for free. A tenth have paths, and the first have checks."""
    chance = random.Random(seed)
    pool = sets.records("recall") + sets.records("recall-second")
    words = sorted({word.strip(".,") for row in pool for word in sets.text_of(row).split()})

    def varied(text: str) -> str:
        return f"{text} {' '.join(chance.sample(words, 2))}"

    for number in range(count):
        row, other = chance.sample(pool, 2)
        yield Record(
            "rule",
            varied(row.get("title") or row.get("task") or row["lesson"]),
            id=f"r-{seed}x{number:06}",
            date=dt.date(2026, 1, 1) + dt.timedelta(number % 300),
            when=tuple(map(varied, row["when"])),
            paths=(f"src/part{number % 97}/**/*.ts",) * (number % 10 == 0),
            checks=(_check(number),) * (number < CHECKS and count >= 5 * CHECKS),
            text=sets.text_of(row),
            why=sets.text_of(other)[:120],
        )


def fill(project: Path, count: int) -> list[Path]:
    files = []
    for record in synthetic(count):
        files.append(project / ".errata" / FOLDERS[record.kind] / file_name(record))
        files[-1].parent.mkdir(parents=True, exist_ok=True)
        files[-1].write_bytes(render(record))
    return files


def fill_the_briefing(project: Path) -> None:
    """Rules about nothing, and newer than any other, so that the briefing has no room to help."""
    folder = project / ".errata" / FOLDERS["rule"]
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(30):
        title = f"Water greenhouse bed {number}: " + "tulips, ferns, orchids, moss, " * 4
        record = Record("rule", title, id=f"r-bed{number:03}", date=dt.date.today() + dt.timedelta(2))
        (folder / f"bed-{number}.md").write_bytes(render(record))


def _check(number: int) -> CheckData:
    checks: list[CheckData] = [
        {"target": "command", "forbid": rf"^(tool{number}|git (-C \S+ )?push)\b.* --flag{number}( |$)"},
        {"target": "command", "forbid": rf"^npm (install|i|add)\b.* package{number}\b", "unless": " -g"},
        {"target": "edit", "forbid": rf"\bhelper{number}\.(log|warn)\(", "paths": ("*.{ts,tsx}",)},
        {"target": "path", "forbid": rf"(^|/)generated{number}/"},
    ]
    return checks[number % len(checks)]
