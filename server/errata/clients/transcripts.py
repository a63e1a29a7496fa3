"""What the user typed in past Claude Code conversations, read as a stream.

The format is the client's own and changes, so whatever is not recognised is passed over.
"""

import datetime as dt
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from errata.clients.messages import dialog_reply, typed
from errata.store.project import Project

Entry = Mapping[str, Any]

_CHUNK = 1 << 18
_LONGEST_LINE = 1 << 21
_ENCODED = re.compile(rb"[A-Za-z0-9+/]{1000,}")
_NOT_THE_USER = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")
_COMMAND = re.compile(r"(?s)(?:<command-message>.*?</command-message>\s*)?<command-name>/?([^<]*)")
_TELLING_INPUTS = ("command", "file_path", "notebook_path", "url", "description")


@dataclass(frozen=True, slots=True)
class Message:
    text: str
    time: dt.datetime | None
    context: str
    """What the agent said or did just before."""
    folder: str
    transcript: Path


def history_folder(env: Mapping[str, str]) -> Path:
    return Path(os.path.expanduser(env.get("CLAUDE_CONFIG_DIR") or "~/.claude"), "projects").resolve()


def find(place: Path) -> list[Path]:
    """The file itself, or the transcripts below a folder. Nobody types to a subagent."""
    if not place.is_dir():
        return [place] if place.is_file() else []
    return sorted(
        file for file in place.rglob("*.jsonl") if file.parent.name != "subagents" and file.is_file()
    )


def belongs_to(project: Project, transcript: Path) -> bool:
    """By where it started. Its folder's name would not do: `shop/web` and `shop-web` are given the same."""
    folder = next((cwd for entry in _entries(transcript) if (cwd := _text(entry.get("cwd")))), "")
    # On Windows, no other machine's path is absolute; here, no Windows path is.
    if not os.path.isabs(folder) or "\0" in folder:
        return False
    theirs = Project.find(project.settings, Path(folder)).repository
    if theirs and project.repository:
        # A submodule's repository lies inside that of its parent.
        return theirs.is_relative_to(project.repository)
    return not (theirs or project.repository) and project.relative(folder) is not None


def messages(transcript: Path, advance: Callable[[int], object] = lambda size: None) -> Iterator[Message]:
    """`advance` is told of the bytes as they are read."""
    context = ""
    for entry in _entries(transcript, advance):
        if entry.get("isSidechain"):
            continue
        if entry.get("type") == "assistant":
            context = _last_action(_part(entry, "message").get("content")) or context
        elif text := _own_words(entry):
            yield Message(text, _time(entry), context, _text(entry.get("cwd")), transcript)


def _entries(transcript: Path, advance: Callable[[int], object] = lambda size: None) -> Iterator[Entry]:
    with transcript.open("rb") as file:
        for line in _lines(file, advance):
            try:
                entry = json.loads(line.decode("utf-8-sig", errors="replace"))
            except (ValueError, RecursionError):
                continue
            if isinstance(entry, dict):
                yield entry


def _lines(file: BinaryIO, advance: Callable[[int], object]) -> Iterator[bytes]:
    """A long line loses its encoded images, so that the words beside a screenshot are kept.

    One that is still too long is cut off, and so reads as torn.
    """
    line = b""
    while chunk := file.readline(_CHUNK):
        advance(len(chunk))
        ended = chunk.endswith(b"\n")
        if ended and not line:
            yield chunk
            continue
        if len(line) < _LONGEST_LINE:
            # The start of a run stays, since it may be the end of an escape.
            line += _ENCODED.sub(lambda run: run[0][:8], chunk)
        if ended:
            yield line
            line = b""
    yield line


def _own_words(entry: Entry) -> str:
    attachment = _part(entry, "attachment")
    if attachment.get("type") == "queued_command" and attachment.get("commandMode", "prompt") == "prompt":
        source, content = attachment, attachment.get("prompt")
    elif entry.get("type") == "user":
        source, content = entry, _part(entry, "message").get("content")
    else:
        return ""
    if results := [block for block in _blocks(content) if block.get("type") == "tool_result"]:
        replies = (
            dialog_reply(_joined(result.get("content"))) for result in results if result.get("is_error")
        )
        return typed(_text(entry.get("userFeedback"))) or next(filter(None, replies), "")
    # Headless and older clients write no origin.
    if _part(source, "origin").get("kind", "human") != "human" or any(map(source.get, _NOT_THE_USER)):
        return ""
    return _without_command("\n".join(filter(None, (typed(_text(b.get("text"))) for b in _blocks(content)))))


def _without_command(text: str) -> str:
    """Of a slash command, its arguments; unless they were meant for Errata or for the summary."""
    if not (command := _COMMAND.match(text)):
        return text
    if command[1].startswith("errata:") or command[1] == "compact":
        return ""
    return text.partition("<command-args>")[2].partition("</command-args>")[0].strip()


def _last_action(content: object) -> str:
    for block in reversed(_blocks(content)):
        if block.get("type") == "tool_use":
            given = (_text(_part(block, "input").get(name)) for name in _TELLING_INPUTS)
            return ": ".join(filter(None, (_text(block.get("name")), next(filter(None, given), ""))))
        if text := _text(block.get("text")).strip():
            return text
    return ""


def _time(entry: Entry) -> dt.datetime | None:
    try:
        return dt.datetime.fromisoformat(_text(entry.get("timestamp"))).astimezone()
    except (ValueError, OverflowError, OSError):
        return None


def _blocks(content: object) -> list[Entry]:
    if isinstance(content, list):
        return [block for block in content if isinstance(block, dict)]
    return [{"text": content}]


def _joined(content: object) -> str:
    return "\n".join(_text(block.get("text")) for block in _blocks(content))


def _part(entry: Entry, name: str) -> Entry:
    return value if isinstance(value := entry.get(name), dict) else {}


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""
