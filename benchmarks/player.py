"""Plays recorded hook events to a server. Edits are made in a scratch project; commands are never run."""

import json
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks import sets
from benchmarks.harness import Client, Sandbox
from benchmarks.sets import Row

_LABEL = re.compile(r"\[([a-z]-\w+)\]")
_MOST_STOPS = 4


@dataclass(frozen=True)
class Heard:
    """The ids of the records in the answer to one event."""

    event: Row
    turn: int
    told: set[str]
    stopped_by: set[str]
    """A call was denied, held or put to the user, or the agent was sent back."""
    seconds: float


class Player:
    def __init__(self, box: Sandbox, client: Client) -> None:
        self._box, self._client = box, client
        self._sessions = 0

    def save(self, tool: str, arguments: Row) -> str:
        return self._client.call(tool, **arguments).partition("]")[0][1:]

    def save_set(self, name: str) -> dict[str, str]:
        """Each record's key, by its id."""
        return {self.save(*sets.saving_call(record)): record["key"] for record in sets.records(name)}

    def play(self, events: Sequence[Row], branch: str = "work", root: str = "/project") -> list[Heard]:
        """One conversation, less its briefing. `root` is the project's folder in the events."""
        here = json.dumps(self._box.project.as_posix())[1:-1]
        moved = re.sub(rf"(?<![\w.]){re.escape(root)}(?![\w-])", lambda _: here, json.dumps(events))
        events = json.loads(moved)
        self._check_out(branch, events)
        self._sessions += 1
        self._client.hook("SessionStart", f"played-{self._sessions}", source="clear")
        heard: list[Heard] = []
        turn = 0
        for event in events:
            if event["hook_event_name"] == "UserPromptSubmit":
                turn += 1
            heard += self._send(event, turn)
        return heard

    def _send(self, event: Row, turn: int) -> Iterator[Heard]:
        """The recorded agent heeded nothing, so a denied call goes ahead, and a stop is made again."""
        name, given = event["hook_event_name"], event.get("tool_input", {})
        if name == "PostToolUse" and (file := self._edited_file(event)):
            _write(file, _edited(_text(file), given))
        fields = {key: value for key, value in event.items() if key != "hook_event_name"}
        for _ in range(_MOST_STOPS):
            began = time.perf_counter()
            answer = self._client.hook(name, f"played-{self._sessions}", **fields)
            seconds = time.perf_counter() - began
            reason = answer.get("reason", "")
            if answer.get("permissionDecision") in ("deny", "ask"):
                reason = answer["permissionDecisionReason"]
            told = _LABEL.findall(answer.get("additionalContext", ""))
            yield Heard(event, turn, set(told), set(_LABEL.findall(reason)), seconds)
            if not answer.get("reason"):
                return
            fields["stop_hook_active"] = True

    def _check_out(self, branch: str, events: Sequence[Row]) -> None:
        """Commit files that hold whatever the edits are going to replace."""
        git = self._box.run
        git("git", "checkout", "--quiet", "-B", "main")
        before: dict[Path, str] = {}
        after: dict[Path, str] = {}
        for event in events:
            if event["hook_event_name"] == "PreToolUse" and (file := self._edited_file(event)):
                old = event["tool_input"].get("old_string", "")
                if old not in after.setdefault(file, ""):
                    before[file] = f"{before.get(file, '')}{old}\n"
                    after[file] += f"{old}\n"
                after[file] = _edited(after[file], event["tool_input"])
        for file in after:
            file.unlink(missing_ok=True)
        for file, text in before.items():
            _write(file, text)
        git("git", "add", "--all", "--force")
        git("git", "commit", "--quiet", "--allow-empty", "--message", "Before the conversation")
        git("git", "checkout", "--quiet", "-B", branch)

    def _edited_file(self, event: Row) -> Path | None:
        """None also for a file outside the scratch project, which is never written."""
        if event.get("tool_name") not in ("Write", "Edit"):
            return None
        file = (self._box.project / event["tool_input"].get("file_path", "")).resolve()
        is_inside = self._box.project in file.parents and ".git" not in file.parts
        return file if is_inside else None


def _edited(text: str, given: Row) -> str:
    if "content" in given:
        return str(given["content"])
    count = -1 if given.get("replace_all") else 1
    return text.replace(given.get("old_string", ""), given.get("new_string", ""), count)


def _text(file: Path) -> str:
    return file.read_bytes().decode() if file.exists() else ""


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode(errors="replace"))
