"""What a client leaves out of an event, read from the transcript that it is still writing."""

import os
import time
from typing import Any

from errata.budget import Deadline
from errata.clients.event import shaped

# Enough for the line of a command with the longest output that a client keeps.
_TAIL = 2**21
_PAUSE = 0.015


def tail_with(marker: bytes, transcript: str, seconds: float) -> bytes:
    """The file's end, as soon as it holds the marker; nothing if that takes longer."""
    deadline = Deadline.after(seconds)
    while os.path.isfile(transcript) and os.access(transcript, os.R_OK):
        with open(transcript, "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL))
            tail = file.read()
        if marker in tail:
            return tail
        if deadline.has_passed:
            break
        time.sleep(_PAUSE)
    return b""


def last_line_with(marker: bytes, tail: bytes) -> dict[str, Any]:
    before, found, after = tail.rpartition(marker)
    line = before.rpartition(b"\n")[2] + found + after.partition(b"\n")[0]
    entry: dict[str, Any] = shaped(line.decode(errors="replace"), {}) if found else {}
    return entry
