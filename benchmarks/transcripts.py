"""Claude Code's transcripts as the hook events that made them."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.sets import Row
from errata.clients.messages import typed

_LARGEST = 3_000_000


@dataclass
class Recording:
    root: str = ""
    events: list[Row] = field(default_factory=list)

    @property
    def prompts(self) -> list[str]:
        return [event["prompt"] for event in self.events if "prompt" in event]


def sample(folder: Path) -> Iterator[Recording]:
    """Whole conversations in a fixed, random order. One that was saved several times comes once."""
    files = sorted(file for file in folder.rglob("*.jsonl") if file.stat().st_size < _LARGEST)
    random.Random(0).shuffle(files)
    openings = set()
    for file in files:
        recording = _read(file)
        if recording.root and recording.prompts and recording.prompts[0] not in openings:
            openings.add(recording.prompts[0])
            yield recording


def _read(file: Path) -> Recording:
    recording, reply = Recording(), ""
    calls: dict[str, Row] = {}
    for entry in _entries(file):
        recording.root = recording.root or entry.get("cwd", "")
        content = entry["message"].get("content")
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content or []:
            if block["type"] == "tool_use":
                calls[block["id"]] = {"tool_name": block["name"], "tool_input": block["input"]}
                reply = ""
            elif block["type"] == "tool_result" and (call := calls.pop(block["tool_use_id"], None)):
                recording.events += [{"hook_event_name": "PreToolUse", **call}, _result(call, block)]
            elif block["type"] == "text" and entry["type"] == "assistant":
                reply = block["text"]
            elif block["type"] == "text" and typed(block["text"]) and "<command-name>" not in block["text"]:
                recording.events += [
                    *_stop(reply),
                    {"hook_event_name": "UserPromptSubmit", "prompt": block["text"]},
                ]
                reply = ""
    recording.events += _stop(reply)
    return recording


def _entries(file: Path) -> Iterator[Row]:
    """The messages between the user and the main agent."""
    for line in file.read_bytes().splitlines():
        try:
            entry = json.loads(line)
        except ValueError:
            continue
        is_message = isinstance(entry, dict) and entry.get("type") in ("user", "assistant")
        if is_message and "message" in entry and not (entry.get("isMeta") or entry.get("isSidechain")):
            yield entry


def _result(call: Row, block: Row) -> Row:
    output = block.get("content", "")
    output = output if isinstance(output, str) else ""
    if block.get("is_error"):
        return {"hook_event_name": "PostToolUseFailure", **call, "error": output}
    response = {"stdout": output} if call["tool_name"] == "Bash" else {}
    return {"hook_event_name": "PostToolUse", **call, "tool_response": response}


def _stop(reply: str) -> list[Row]:
    """A turn that the user broke off has no reply, and no Stop."""
    return [{"hook_event_name": "Stop", "last_assistant_message": reply}] if reply else []
