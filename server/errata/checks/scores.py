"""How often checks would have fired in past conversations, and the latest counts, which the journal keeps."""

import datetime as dt
import json
from dataclasses import dataclass, field
from pathlib import Path

from errata.checks.check import Finding
from errata.records.record import Record
from errata.store.journal import Journal

_EXAMPLES = 3


@dataclass(frozen=True)
class Firing:
    """One time that a check would have fired."""

    time: dt.datetime | None
    finding: Finding
    transcript: Path

    @property
    def moment(self) -> float:
        return self.time.timestamp() if self.time else 0.0


@dataclass
class Score:
    """What one rule would have done. A call or a reply counts once, however many of its checks fire."""

    rule: Record
    count: int = 0
    turns: int = 0
    conversations: int = 0
    first: dt.date | None = None
    last: dt.date | None = None
    examples: list[Firing] = field(default_factory=list)
    """The latest that differ, newest first."""

    def add(self, firing: Firing) -> None:
        self.count += 1
        if firing.time:
            day = firing.time.date()
            self.first, self.last = min(self.first or day, day), max(self.last or day, day)
        latest: dict[tuple[str, str], Firing] = {}
        for each in sorted([firing, *self.examples], key=lambda each: each.moment, reverse=True):
            latest.setdefault((each.finding.subject.path, each.finding.subject.text), each)
        self.examples = list(latest.values())[:_EXAMPLES]


@dataclass
class Trial:
    """The scores of some rules, the highest first."""

    scores: list[Score]
    since: dt.date | None = None
    conversations: int = 0
    turns: int = 0
    is_complete: bool = True
    """If not, the deadline came before the oldest conversations."""

    def fires_on_most_turns(self, score: Score) -> bool:
        return 2 * score.turns > self.turns


@dataclass(frozen=True)
class KeptScore:
    count: int
    conversations: int
    """All that were read, whether or not it fired in them."""
    since: dt.date | None
    tried: dt.date


def keep(journal: Journal, trial: Trial) -> None:
    """Only counts: no text of a conversation is stored."""
    if not (trial.is_complete and trial.conversations):
        return
    extent = {"conversations": trial.conversations, "since": str(trial.since or "")}
    details = {score.rule.id: json.dumps({"count": score.count, **extent}) for score in trial.scores}
    journal.restate("tried", details)


def kept(journal: Journal) -> dict[str, KeptScore]:
    """By the rule's id."""
    scores = {}
    for event in journal.events("tried"):
        detail = json.loads(event.detail)
        since = dt.date.fromisoformat(detail["since"]) if detail["since"] else None
        tried = dt.date.fromtimestamp(event.time)
        scores[event.record] = KeptScore(detail["count"], detail["conversations"], since, tried)
    return scores
