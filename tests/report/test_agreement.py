"""On random histories, the dashboard, `stats` and the report give the same figures."""

import html
import random
import re
from pathlib import Path

import pytest

from errata.errors import ErrataError
from errata.records.record import Record
from errata.tools import TOOLS

LESSONS = [
    "Join the VPN first",
    "Join the VPN first, then deploy",
    "Count in cents",
    "Use pnpm",
    "Seed the db",
]
RULES = ["Use pnpm", "Sort imports", "Write tests"]
NAMES = ["vpn", "Money", "money", "tooling"]
FIXES = ["", "rule", "check", "script"]


class Team:
    """Each public method is something that people do."""

    def __init__(self, memory, chance):
        self._memory, self._chance = memory, chance

    def log(self):
        pattern = self._chance.choice(["", "", *NAMES])
        scope = self._chance.choice(["project"] * 5 + ["global"])
        self._memory.save(Record("lesson", self._chance.choice(LESSONS), pattern=pattern, scope=scope))

    def reject(self):
        self._memory.save(Record("decision", "Offer gift wrap", decision="reject"))

    def lay_down(self):
        self._memory.save(Record("rule", self._chance.choice(RULES)))

    def work(self):
        for type in ("briefed", "delivered", "blocked"):
            self._memory.journal.note(type, self._some("rule"))

    def resolve(self):
        ids = [record.id for record in self._some("lesson", "decision")]
        self._memory.resolve(ids, self._chance.choice(["Fixed", "Wrote it down"]), self._chance.choice(FIXES))

    def regroup(self):
        grouping = {
            "name": self._chance.choice(NAMES),
            "ids": [record.id for record in self._some("lesson", "decision", "rule")],
            "prescription_type": self._chance.choice(FIXES),
            "declined": self._chance.random() < 0.3,
        }
        TOOLS["report"].call(self._memory, {"patterns": [grouping]})

    def archive(self):
        for record in self._some("lesson", "rule")[:1]:
            self._memory.revise(record.id, status="archived")

    def supersede(self):
        old = tuple(record.id for record in self._some("rule")[:1])
        self._memory.save(Record("rule", f"Newer rule {self._chance.random()}", supersedes=old))

    def forget(self):
        for record in self._some("lesson", "rule")[:1]:
            self._memory.forget(record.id)

    def _some(self, *kinds):
        # Ids are random, so they have no say in the order.
        records = [record for record in self._memory.snapshot().open if record.kind in kinds]
        records.sort(key=lambda record: (record.title, record.date, record.pattern, record.scope))
        return self._chance.sample(records, min(len(records), self._chance.randint(1, 3)))


def texts(pattern, page):
    found = re.findall(pattern, page, re.DOTALL)
    return [" ".join(html.unescape(re.sub(r"<.*?>", " ", text)).split()) for text in found]


@pytest.mark.parametrize("seed", range(12))
def test_every_shared_figure_agrees(memory, errata, go_to_day, seed):
    chance, day = random.Random(seed), 0
    team = Team(memory, chance)
    steps = [team.log] * 5 + [team.lay_down, team.resolve, team.work] * 2
    steps += [team.reject, team.regroup, team.archive, team.supersede, team.forget]
    for step in [team.lay_down, team.work, *chance.choices(steps, k=35)]:
        go_to_day(day := day + chance.choice([0, 0, 1, 5]))
        try:
            step()
        except ErrataError as error:
            assert "id" in str(error), "Only a step that found no record to act on may fail."

    stats, report = errata("stats", "--json").json, errata("report", "--json", "--no-save").json
    words = errata("report", "--no-save").out
    page = Path(errata("dashboard", "--no-open").out.strip()).read_text(encoding="utf-8")

    stages = [pattern["stage"] for pattern in report["patterns"]]
    assert stats["patterns"] == {stage: stages.count(stage) for stage in stats["patterns"]}
    listed = [
        pattern for pattern in report["patterns"] if pattern["stage"] in ("failed", "confirmed", "repeated")
    ]
    cards = texts(r'<span class="note times">(.*?)</span>', page)
    assert cards == re.findall(r"(?m)^- .*?, ((?:corrected again )?\d.*?)\. Prescription", words)
    for card, pattern in zip(cards, listed, strict=True):
        numbers = [int(number) for number in re.findall(r"\d+", card)]
        if pattern["since_fix"]:
            assert numbers == [pattern["count"], pattern["since_fix"]]
        elif not card.startswith("corrected again"):
            assert numbers == [pattern["count"]]

    assert stats["fixes"] == report["fixes"]
    outcomes = texts(r'<span><span class="tag [a-z]*">(held|to confirm|failed)</span>', page)
    assert {name: outcomes.count(name.replace("_", " ")) for name in stats["fixes"]} == stats["fixes"]
    if outcomes:
        [tile] = texts(r'<dd id="fix-counts"><b>(.*?)</b>', page)
        assert tile == f"{stats['fixes']['held']} of {len(outcomes)}"

    assert texts(r'<dd id="blocks"><b>(.*?)</b>', page) == [str(stats["activity"]["blocked"])]
    assert f"{stats['here']} records, newest first" in page
    anchors = {id: anchor for anchor, id in re.findall(r'<details id="(.*?)" data-id="(.*?)"', page)}
    for busy in stats["busiest"]:
        record = memory.get(busy["id"])
        if (record.kind, record.status) == ("rule", "open"):
            [row] = re.findall(rf'(?s)<th scope="row"><a href="#{anchors[record.id]}">(.*?)</tr>', page)
            cells = dict(re.findall(r'data-heading="(.*?)"[^>]*>(\d+)', row))
            for heading in ("Briefed", "Delivered", "Blocked", "Corrected again"):
                assert int(cells[heading]) == busy[heading.lower().replace(" ", "_")]
            assert busy["corrected_again"] >= busy["repeated"]
