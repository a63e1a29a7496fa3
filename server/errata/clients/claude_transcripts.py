"""Claude Code's transcripts.

The format is the client's own and changes, so whatever is not recognised is passed over.
"""

import heapq
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from errata.clients.event import Event
from errata.clients.messages import dialog_reply, own_words, typed
from errata.clients.transcripts import (
    Advance,
    Beginning,
    JsonObject,
    Message,
    Step,
    Transcript,
    json_lines,
    part_of,
    text_of,
    time_of,
    unwatched,
)

_NOT_THE_USER = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")
_COMMAND = re.compile(r"(?s)(?:<command-message>.*?</command-message>\s*)?<command-name>/?([^<]*)")
_TELLING_INPUTS = ("command", "file_path", "notebook_path", "url", "description")
# The client cuts a longer folder name, and adds a hash.
_FIRST_REPLY_WITHIN = 512 * 1024
_REPLY = re.compile(rb'"type": ?"assistant"')
_LONGEST_NAME = 200


class ClaudeTranscript(Transcript):
    @staticmethod
    def home(env: Mapping[str, str]) -> Path:
        return Path(os.path.expanduser(env.get("CLAUDE_CONFIG_DIR") or "~/.claude"), "projects").resolve()

    @classmethod
    def below(cls, place: Path) -> list[Self]:
        if place.is_file():
            return [cls(place)]
        files = sorted(place.rglob("*.jsonl"))
        # A subagent's file is part of its parent's conversation.
        return [cls(file) for file in files if file.parent.name != "subagents" and file.is_file()]

    @classmethod
    def near(cls, home: Path, root: Path) -> list[Self]:
        name = re.sub(r"[^A-Za-z0-9]", "-", str(root))[:_LONGEST_NAME]
        return [cls(file) for file in home.glob(f"{name}*/*.jsonl")]

    def start(self) -> Beginning:
        for entry in json_lines(self.path):
            if folder := text_of(entry, "cwd"):
                return Beginning(folder, text_of(entry, "gitBranch"))
        return Beginning()

    def has_reply_after(self, offset: int) -> bool:
        with self.path.open("rb") as file:
            file.seek(offset)
            added = file.read(_FIRST_REPLY_WITHIN)
        return len(added) == _FIRST_REPLY_WITHIN or bool(_REPLY.search(added))

    def messages(self, advance: Advance = unwatched) -> Iterator[Message]:
        context = ""
        for entry in json_lines(self.path, advance):
            if entry.get("isSidechain"):
                continue
            if entry.get("type") == "assistant":
                context = _last_action(entry) or context
            elif text := own_words(_reply_to_a_tool(entry) or _request(_prompt(entry))):
                conversation = text_of(entry, "sessionId") or str(self.path)
                time, folder = time_of(entry, "timestamp"), text_of(entry, "cwd")
                yield Message(text, time, context, conversation, folder, str(self.path))

    def steps(self, advance: Advance = unwatched) -> Iterator[Step]:
        streams = [_steps(self.path, json_lines(self.path, advance))]
        for file in sorted(self.path.with_suffix("").glob("subagents/*.jsonl")):
            # Read at once, so that a hundred subagents do not keep a hundred files open.
            streams.append(iter(list(_steps(self.path, json_lines(file)))))
        return heapq.merge(*streams, key=lambda step: step.time.timestamp() if step.time else 0.0)


def _steps(path: Path, entries: Iterable[JsonObject]) -> Iterator[Step]:
    calls: dict[str, JsonObject] = {}
    # The end of a turn is not written down. It shows when the next prompt follows the agent's words.
    stop: Step | None = None
    for number, entry in enumerate(entries):
        place = text_of(entry, "uuid") or f"{path}:{number}"
        is_main = not entry.get("isSidechain")
        if is_main and entry.get("type") == "user" and (prompt := _prompt(entry)):
            if stop:
                yield stop
            stop = None
            yield _step(entry, place, "UserPromptSubmit", prompt=prompt)
        for block in _blocks(part_of(entry, "message").get("content")):
            if block.get("type") == "tool_use":
                if is_main:
                    stop = None
                call = {"tool_name": block.get("name"), "tool_input": block.get("input")}
                calls[text_of(block, "id")] = call
                yield _step(entry, text_of(block, "id") or place, "PreToolUse", **call)
            elif block.get("type") == "tool_result" and text_of(block, "tool_use_id") in calls:
                yield _result(entry, block, calls.pop(text_of(block, "tool_use_id")))
            elif is_main and entry.get("type") == "assistant" and text_of(block, "text"):
                stop = _step(entry, place, "Stop", last_assistant_message=block["text"])
    if stop:
        yield stop


def _result(entry: JsonObject, result: JsonObject, call: JsonObject) -> Step:
    id, output = text_of(result, "tool_use_id"), _joined(result.get("content"))
    if result.get("is_error"):
        return _step(entry, id, "PostToolUseFailure", error=output, **call)
    return _step(entry, id, "PostToolUse", tool_response=entry.get("toolUseResult") or output, **call)


def _step(entry: JsonObject, id: str, name: str, **fields: Any) -> Step:
    fields |= {"hook_event_name": name, "session_id": entry.get("sessionId"), "cwd": entry.get("cwd")}
    if entry.get("isSidechain"):
        fields["agent_id"] = text_of(entry, "agentId") or "subagent"
    return Step(f"{name} {id}", time_of(entry, "timestamp"), text_of(entry, "gitBranch"), Event.parse(fields))


def _prompt(entry: JsonObject) -> str:
    """What the user sent, also while the agent was busy."""
    attachment = part_of(entry, "attachment")
    if attachment.get("type") == "queued_command" and attachment.get("commandMode", "prompt") == "prompt":
        source, content = attachment, attachment.get("prompt")
    elif entry.get("type") == "user":
        source, content = entry, part_of(entry, "message").get("content")
    else:
        return ""
    # Headless and older clients write no origin.
    if part_of(source, "origin").get("kind", "human") != "human":
        return ""
    if any(source.get(mark) for mark in _NOT_THE_USER):
        return ""
    blocks = _blocks(content)
    if any(block.get("type") == "tool_result" for block in blocks):
        return ""
    return "\n".join(typed(text_of(block, "text")) for block in blocks).strip()


def _request(prompt: str) -> str:
    """Of a slash command, its arguments; unless they were meant for Errata or for the summary."""
    command = _COMMAND.match(prompt)
    if not command:
        return prompt
    if command[1].startswith("errata:") or command[1] == "compact":
        return ""
    return prompt.partition("<command-args>")[2].partition("</command-args>")[0].strip()


def _reply_to_a_tool(entry: JsonObject) -> str:
    """What the user typed to turn a call down, or to answer the agent's question."""
    if feedback := typed(text_of(entry, "userFeedback")):
        return feedback
    for block in _blocks(part_of(entry, "message").get("content")):
        if block.get("is_error") and (reply := dialog_reply(_joined(block.get("content")))):
            return reply
    return "\n".join(_typed_answers(part_of(entry, "toolUseResult")))


def _typed_answers(result: JsonObject) -> Iterator[str]:
    """An answer that was picked from the options is in the agent's words."""
    answers = part_of(result, "answers")
    for question in _blocks(result.get("questions")):
        answer = text_of(answers, text_of(question, "question"))
        labels = [text_of(option, "label") for option in _blocks(question.get("options"))]
        if answer and not any(label and answer.startswith(label) for label in labels):
            yield answer


def _last_action(entry: JsonObject) -> str:
    for block in reversed(_blocks(part_of(entry, "message").get("content"))):
        if block.get("type") == "tool_use":
            for name in _TELLING_INPUTS:
                if given := text_of(part_of(block, "input"), name):
                    return f"{text_of(block, 'name')}: {given}"
            return text_of(block, "name")
        if text := text_of(block, "text").strip():
            return text
    return ""


def _blocks(content: object) -> list[JsonObject]:
    if isinstance(content, list):
        return [block for block in content if isinstance(block, dict)]
    return [{"text": content}]


def _joined(content: object) -> str:
    return "\n".join(text_of(block, "text") for block in _blocks(content))
