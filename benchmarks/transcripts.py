"""A sample of Claude Code's transcripts, as the events that the plugin would have been sent."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.sets import Row
from errata.clients.claude_transcripts import ClaudeTranscript
from errata.clients.event import SENT_FIELDS, Event

_LARGEST = 3_000_000
_ACTING, _READING = ("Bash", "Write", "Edit"), ("Read", "Grep")


@dataclass(frozen=True)
class Recording:
    root: str
    events: list[Row]


def sample(folder: Path) -> Iterator[Recording]:
    """Whole conversations in a fixed, random order. One that was saved several times comes once."""
    files = [each for each in ClaudeTranscript.below(folder) if each.path.stat().st_size < _LARGEST]
    random.Random(0).shuffle(files)
    openings = set()
    for transcript in files:
        events = [step.event for step in transcript.steps() if _is_sent(step.event)]
        root, prompts = transcript.start().folder, [event.prompt for event in events if event.prompt]
        if root and prompts and prompts[0] not in openings:
            openings.add(prompts[0])
            yield Recording(root, list(map(_fields, events)))


def _is_sent(event: Event) -> bool:
    if event.agent_id:
        return False
    if event.hook_event_name == "PreToolUse":
        return event.tool_name in _ACTING + _READING
    return event.hook_event_name != "PostToolUse" or event.tool_name in _ACTING


def _fields(event: Event) -> Row:
    left_out = ["session_id", "cwd"]
    if event.tool_name != "Bash":
        left_out.append("tool_response")
    return {
        name: getattr(event, name) for name in SENT_FIELDS if name not in left_out and getattr(event, name)
    }
