"""What is said of checks that were tried on past conversations."""

from collections.abc import Iterator

from errata.checks.scores import Firing, Score, Trial
from errata.records.display import line
from errata.wording import verdicts
from errata.wording.phrases import counted

TOO_WIDE = "Warning: it would fire on most turns. Narrow it, unless the rule is really broken that often."


def of_all(trial: Trial) -> Iterator[str]:
    for score in trial.scores:
        yield line(score.rule)
        yield f"  {_how_often(score)}"
        yield from (f"    {_example(firing)}" for firing in score.examples)
        if trial.fires_on_most_turns(score):
            yield f"  {TOO_WIDE}"
    yield f"Tried {counted(len(trial.scores), 'rule')} on {_extent(trial)}."


def of_one(trial: Trial) -> Iterator[str]:
    [score] = trial.scores
    yield f"Tried on {_extent(trial)}: {_how_often(score)}."
    yield from (f"  {_example(firing)}" for firing in score.examples)
    if trial.fires_on_most_turns(score):
        yield TOO_WIDE


def _how_often(score: Score) -> str:
    if not score.count:
        return "would never have fired"
    text = (
        f"would have fired {counted(score.count, 'time')}, in {counted(score.conversations, 'conversation')}"
    )
    if score.first != score.last:
        return f"{text}, from {score.first} to {score.last}"
    return text


def _example(firing: Firing) -> str:
    return f"{firing.time.date() if firing.time else 'undated   '}  {verdicts.evidence(firing.finding)}"


def _extent(trial: Trial) -> str:
    text = f"{counted(trial.conversations, 'past conversation')} ({counted(trial.turns, 'turn')})"
    if trial.since:
        text += f" since {trial.since}"
    return text if trial.is_complete else f"{text}, the newest that there was time for"
