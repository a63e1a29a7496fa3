"""A rule's checks on this project's past conversations: before it is saved, and when it is."""

import datetime as dt

from errata import drafting
from errata.budget import Deadline
from errata.checks import scores
from errata.checks.rulebook import Rulebook
from errata.checks.scores import Trial
from errata.learning import history
from errata.learning.trial import try_checks
from errata.memory import Memory
from errata.records.record import Record
from errata.tools.checking import matches_today
from errata.wording import trials

_DRY_RUN_SECONDS = 20.0
_ON_SAVING_SECONDS = 2.0
_RECENT = dt.timedelta(days=30)


def dry_run(memory: Memory, rule: Record) -> list[str]:
    """It refuses what saving would refuse."""
    draft = drafting.of_new(memory.project, rule).record
    if not draft.checks:
        return ["Nothing was saved. It has no `checks`, so there is nothing to try."]
    lines = ["Nothing was saved. Its checks pass their examples.", *matches_today(memory.project, draft)]
    trial = _tried(memory, draft, None, _DRY_RUN_SECONDS)
    if not trial.conversations:
        return [*lines, "This project has no past conversation to try them on."]
    return [*lines, *trials.of_one(trial)]


def recent_record(memory: Memory, rule: Record) -> list[str]:
    """As much of the last 30 days as can be read quickly."""
    if not rule.checks:
        return []
    trial = _tried(memory, rule, dt.date.today() - _RECENT, _ON_SAVING_SECONDS)
    scores.keep(memory.journal, trial)
    return list(trials.of_one(trial)) if trial.conversations and trial.scores else []


def _tried(memory: Memory, rule: Record, since: dt.date | None, seconds: float) -> Trial:
    deadline, warn = Deadline.after(seconds), memory.warnings.append
    transcripts = history.find(memory.project, warn, since=since).transcripts
    rulebook = Rulebook([rule], memory.project)
    return try_checks(memory.project, rulebook, transcripts, warn, since=since, deadline=deadline)
