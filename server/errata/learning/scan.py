"""The feedback in past conversations, grouped by what it is about."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from errata.clients.transcripts import Message
from errata.learning.detector import SENTENCE_END, is_feedback
from errata.memory import Memory
from errata.records.display import one_line
from errata.records.masking import mask
from errata.records.record import Record, plain
from errata.search.match import SAME_PROBLEM, STRONG
from errata.search.texts import bounded
from errata.store.backlog import Progress

# Grouping compares all pairs, so this is what bounds a scan's memory.
MOST_MESSAGES = 2000
_TEXT_LENGTH = 400
_CONTEXT_LENGTH = 160
# Corrections on any subject share these, and would be grouped by them.
_SCOLDING = re.compile(
    r"(?i)\b(?:i(?:'ve| have)?(?: already| just)? (?:told you|said|asked you)(?: before| already)?"
    r"|how many times|from now on|going forward|in the future|next time|that'?s (?:wrong|not right)"
    r"|no|nope|stop|again|please|always|never|don'?t|do not"
    r"|앞으로는?|아니야?|항상|절대|제발|말했잖아)\b[,.!:]*"
)


@dataclass(frozen=True)
class Scan:
    groups: list[list[Message]]
    """The most repeated first, and in each the newest first."""
    recorded: int
    """How many messages were left out since a record covers them."""
    complete: bool
    """False if there was so much feedback that only the newest was kept."""


def scan(
    memory: Memory,
    said: Iterable[Message],
    *,
    keep_recorded: bool = False,
    progress: Progress = lambda stage, done, total: None,
) -> Scan:
    found, complete = _newest(_presentable(message) for message in said if is_feedback(message.text))
    repeats: dict[str, list[Message]] = {}
    for message in found:
        repeats.setdefault(plain(message.text), []).append(message)
    wanted = list(repeats.values()) if keep_recorded else list(_unrecorded(memory, repeats, progress))
    return Scan(_grouped(memory, wanted), len(found) - sum(map(len, wanted)), complete)


def _presentable(message: Message) -> Message:
    """Masked before it is cut, since half a secret would not be recognised."""
    text = mask(message.text)
    if len(text) > _TEXT_LENGTH:
        text = " ".join(filter(is_feedback, SENTENCE_END.split(bounded(text)))) or text
    context = one_line(mask(message.context), _CONTEXT_LENGTH)
    return replace(
        message, text=one_line(text, _TEXT_LENGTH), context=context, folder=one_line(message.folder, 1000)
    )


def _newest(messages: Iterable[Message]) -> tuple[list[Message], bool]:
    """Newest first, and whether these are all. A resumed or forked conversation repeats its past."""
    kept: dict[tuple[float, str], Message] = {}
    complete = True
    for message in messages:
        kept.setdefault((_moment(message), message.text), message)
        if len(kept) > MOST_MESSAGES:
            del kept[min(kept)]
            complete = False
    return [kept[key] for key in sorted(kept, reverse=True)], complete


def _unrecorded(
    memory: Memory, repeats: dict[str, list[Message]], progress: Progress
) -> Iterator[list[Message]]:
    snapshot = memory.snapshot()
    written = {text for record in snapshot.here for text in record.wording()}
    for done, (text, messages) in enumerate(repeats.items()):
        progress("Comparing with the records", done, len(repeats))
        closest = memory.similar(Record("lesson", text), 1) if snapshot.here else []
        if text not in written and not any(match.score >= STRONG for match in closest):
            yield messages


def _grouped(memory: Memory, repeats: Sequence[list[Message]]) -> list[list[Message]]:
    if not repeats:
        return []
    likeness = memory.likeness([Record("lesson", _subject(messages[0].text)) for messages in repeats])
    groups = [
        sorted((message for index in cluster for message in repeats[index]), key=_moment, reverse=True)
        for cluster in likeness.clusters(SAME_PROBLEM)
    ]
    return sorted(groups, key=lambda group: (len(group), _moment(group[0])), reverse=True)


def _subject(text: str) -> str:
    return " ".join(_SCOLDING.sub(" ", text.replace("’", "'")).split()) or text


def _moment(message: Message) -> float:
    return message.time.timestamp() if message.time else 0.0
