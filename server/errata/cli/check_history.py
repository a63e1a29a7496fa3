"""`errata check --history`."""

from pathlib import Path

from errata.checks import audit, scores
from errata.checks.scores import Firing, Score, Trial
from errata.cli.terminal import note, opened, progress, respond
from errata.learning import history
from errata.learning.trial import try_checks
from errata.wording import trials, verdicts
from errata.wording.phrases import problem_line


def run(since: str, place: Path | None, as_json: bool) -> None:
    first_day = history.first_day(since) if since else None
    with opened() as memory, progress() as show:
        project, warn = memory.project, memory.warnings.append
        rules = audit.of_rules(project, memory.snapshot())
        checks = rules.rulebook.checks
        past = history.find(project, warn, place, first_day)
        transcripts = past.transcripts if checks else []
        trial = try_checks(project, rules.rulebook, transcripts, warn, since=first_day, progress=show)
        scores.keep(memory.journal, trial)

    if not checks:
        lines = [
            f"No rule has a check to try. For a ready-made one: {project.settings.command} add --recipe list"
        ]
    elif not trial.conversations:
        period = f" since {first_day}" if first_day else ""
        lines = [
            f"No past conversation of this project was found{period}. To name some, use --transcripts PATH."
        ]
    else:
        lines = list(trials.of_all(trial))
    skipped = [problem_line(project, problem) for problem in rules.gaps]
    data = {
        "conversations": trial.conversations,
        "turns": trial.turns,
        "since": trial.since,
        "rules": [_fields(trial, score) for score in trial.scores],
        "skipped": skipped,
    }
    respond(as_json, data, lines)
    for line in skipped:
        note(f"errata: {line}")


def _fields(trial: Trial, score: Score) -> dict[str, object]:
    return {
        "id": score.rule.id,
        "title": score.rule.title,
        "count": score.count,
        "turns": score.turns,
        "conversations": score.conversations,
        "first": score.first,
        "last": score.last,
        "most_turns": trial.fires_on_most_turns(score),
        "examples": [_example(firing) for firing in score.examples],
    }


def _example(firing: Firing) -> dict[str, object]:
    return {
        "date": firing.time and firing.time.date(),
        "evidence": verdicts.evidence(firing.finding),
        "transcript": firing.transcript,
    }
