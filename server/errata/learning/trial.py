"""Tries checks on past conversations: how often would each rule have fired?"""

import datetime as dt
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from errata.budget import NO_DEADLINE, Deadline
from errata.checks.action import Ending
from errata.checks.check import Finding
from errata.checks.rulebook import Rulebook
from errata.checks.scores import Firing, Score, Trial
from errata.clients.client import Client
from errata.clients.event import Event
from errata.clients.registry import CLIENTS
from errata.clients.transcripts import Step, Transcript
from errata.learning import history
from errata.session.replay import Replay
from errata.store.backlog import Progress, unseen
from errata.store.project import Project

_RESULTS = ("PostToolUse", "PostToolUseFailure")
_HOLDING_PATHS = ("command", "file_path", "notebook_path")
# Only here is a worktree known to lie one level down: `~/worktrees/REPOSITORY/BRANCH` is common too.
_WORKTREE = re.compile(r".*[/\\]\.(?:claude[/\\])?worktrees[/\\][^/\\]+")


def try_checks(
    project: Project,
    rulebook: Rulebook,
    transcripts: Sequence[Transcript],
    warn: history.Warn,
    *,
    since: dt.date | None = None,
    deadline: Deadline = NO_DEADLINE,
    progress: Progress = unseen,
) -> Trial:
    """The newest conversations first, one step at a time. Nothing in them is run."""
    tally = _Tally(project, rulebook, since)
    for done, transcript in enumerate(sorted(transcripts, key=_last_written, reverse=True)):
        progress("Conversations read", done, len(transcripts))
        with history.skipped_if_unreadable(warn):
            tally.add(transcript, deadline)
        if not tally.trial.is_complete:
            break
    tally.trial.scores.sort(key=lambda score: score.count, reverse=True)
    return tally.trial


class _Tally:
    def __init__(self, project: Project, rulebook: Rulebook, since: dt.date | None) -> None:
        self._project, self._rulebook = project, rulebook
        self._scores = {check.rule.file: Score(check.rule) for check in rulebook.checks}
        # A resumed or forked conversation repeats its past. Only prompts and firings are remembered.
        self._seen: set[int] = set()
        self.trial = Trial(list(self._scores.values()), since)

    def add(self, transcript: Transcript, deadline: Deadline) -> None:
        turn = 0
        turns: set[int] = set()
        fired_in: dict[str, set[int]] = {}
        for step, findings in self._replayed(transcript):
            if deadline.has_passed:
                self.trial.is_complete = False
                break
            is_prompt = step.event.hook_event_name == "UserPromptSubmit"
            if is_prompt:
                turn += 1
            if not (is_prompt or findings) or not self._counts(step, findings):
                continue
            turns.add(turn)
            for file, finding in {each.check.rule.file: each for each in reversed(findings)}.items():
                self._scores[file].add(Firing(step.time, finding, transcript.path))
                fired_in.setdefault(file, set()).add(turn)

        self.trial.turns += len(turns)
        if turns:
            self.trial.conversations += 1
        for file, its_turns in fired_in.items():
            self._scores[file].turns += len(its_turns)
            self._scores[file].conversations += 1

    def _counts(self, step: Step, findings: Sequence[Finding]) -> bool:
        if self.trial.since and not (step.time and step.time.date() >= self.trial.since):
            return False
        identity = hash((step.id, step.time, step.event.prompt, *(each.subject.text for each in findings)))
        is_new = identity not in self._seen
        self._seen.add(identity)
        return is_new

    def _replayed(self, transcript: Transcript) -> Iterator[tuple[Step, list[Finding]]]:
        root = self._project.root or self._project.settings.start
        old_root = _root_at_the_time(self._project, transcript.start().folder)
        replay = Replay(self._rulebook.checks, self._project)
        client = next(client for client in CLIENTS.values() if client.transcripts is type(transcript))
        for step in transcript.steps():
            if step.event.hook_event_name in _RESULTS and not self._rulebook.looks_at_work:
                continue
            yield step, _judged(replay, client, _moved(step.event, old_root, str(root)), step.branch)


def _judged(replay: Replay, client: Client, event: Event, branch: str) -> list[Finding]:
    if event.own_tool:
        return []
    match event.hook_event_name:
        case "UserPromptSubmit":
            replay.prompt()
        case "PreToolUse":
            return replay.before(event.tool_name, event.tool_input, event.cwd, branch).findings
        case name if name in _RESULTS:
            outcome = client.parse(vars(event)).outcome
            ending = Ending(outcome.succeeded, outcome.output, outcome.is_background)
            replay.after(event.tool_name, event.tool_input, event.cwd, ending)
        case "Stop":
            return replay.stop(event.last_assistant_message, branch).findings
    return []


def _root_at_the_time(project: Project, start: str) -> str:
    """It may be that of a worktree that is gone, or lie on another machine."""
    if os.path.isabs(start) and os.path.isdir(start):
        return str(Project.find(project.settings, Path(start)).root or start)
    if worktree := _WORKTREE.match(start):
        return worktree[0]
    if project.root and Path(start).is_relative_to(project.root):
        return str(project.root)
    return start


def _moved(event: Event, old_root: str, root: str) -> Event:
    """As if it had happened in today's project, whose paths the checks know."""
    if not old_root or old_root == root:
        return replace(event, cwd=event.cwd or root)
    old = re.compile(rf"(?<![\w.-]){re.escape(old_root)}(?![\w.-])")

    def moved(text: str) -> str:
        return old.sub(lambda _: root, text)

    paths = {name: moved(event.input_text(name)) for name in _HOLDING_PATHS if event.input_text(name)}
    return replace(event, cwd=moved(event.cwd) or root, tool_input=event.tool_input | paths)


def _last_written(transcript: Transcript) -> float:
    try:
        return transcript.path.stat().st_mtime
    except OSError:
        return 0.0
