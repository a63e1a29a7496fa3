"""Messages that read as feedback, grouped by what they are about."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from errata.clients.transcripts import Message
from errata.learning.cues import is_negative
from errata.learning.detector import is_feedback
from errata.learning.sentences import sentences
from errata.records.display import one_line
from errata.records.masking import mask
from errata.records.record import Record, plain
from errata.search.match import SAME_PROBLEM, STRONG, Match
from errata.search.words import terms
from errata.snapshot import Snapshot
from errata.store.backlog import Progress

if TYPE_CHECKING:
    from errata.search.likeness import Likeness

# Grouping compares all pairs, so this is what bounds a scan's memory.
MOST_MESSAGES = 2000
_TEXT_LENGTH = 400
_CONTEXT_LENGTH = 160
_SHARE_OF_A_TITLE = 2 / 3
_CLAUSE_END = re.compile(r"[,;.!?]\s")
# Corrections on any subject share these, and would be grouped by them.
_SCOLDING = re.compile(
    r"(?i)\b(?:i(?:'ve| have)?(?: already| just)? (?:told you|said|asked you)(?: before| already)?"
    r"|how many times|from now on|going forward|in the future|next time|that'?s (?:wrong|not right)"
    r"|no|nope|stop|again|please|always|never|don'?t|do not"
    r"|앞으로는?|아니야?|항상|절대|제발|말했잖아)\b[,.!:]*"
)

Repeats = list[Message]
"""Messages with the same words, the newest first."""
FindsSimilar = Callable[[Record, int], list[Match]]
Compares = Callable[[Sequence[Record]], "Likeness"]


def newest(said: Iterable[Message]) -> tuple[list[Repeats], bool]:
    """The newest messages, masked and cut short, and whether those are all."""
    kept: list[Message] = []
    count = 0
    for message in said:
        count += 1
        kept.append(_presentable(message))
        if len(kept) == 2 * MOST_MESSAGES:
            kept = _newest_first(kept)[:MOST_MESSAGES]
    repeats: dict[str, Repeats] = {}
    for message in _newest_first(kept)[:MOST_MESSAGES]:
        repeats.setdefault(plain(message.text), []).append(message)
    return list(repeats.values()), count <= MOST_MESSAGES


def unrecorded(
    found: Sequence[Repeats], snapshot: Snapshot, similar: FindsSimilar, progress: Progress
) -> list[Repeats]:
    if not snapshot.here:
        return list(found)
    written = {text for record in snapshot.here for text in record.wording()}
    wanted = []
    for done, repeats in enumerate(found):
        progress("Comparing with the records", done, len(found))
        text = plain(repeats[0].text)
        if text in written:
            continue
        if not any(_says_the_same(match, text) for match in similar(Record("lesson", text), 1)):
            wanted.append(repeats)
    return wanted


def grouped(found: Sequence[Repeats], likeness: Compares) -> list[list[Message]]:
    """The largest group first, and in each the newest message first."""
    if not found:
        return []
    subjects = [Record("lesson", _subject(repeats[0].text)) for repeats in found]
    groups = []
    for cluster in likeness(subjects).clusters(SAME_PROBLEM):
        groups.append(_newest_first(message for index in cluster for message in found[index]))
    return sorted(groups, key=lambda group: (len(group), group[0].moment), reverse=True)


def shown_context(message: Message) -> str:
    return one_line(mask(message.context), _CONTEXT_LENGTH)


def _presentable(message: Message) -> Message:
    # Masked before it is cut, since half a secret would not be recognised.
    text = mask(message.text)
    if len(text) > _TEXT_LENGTH:
        text = " ".join(filter(is_feedback, sentences(text))) or text
    return replace(
        message,
        text=one_line(text, _TEXT_LENGTH),
        context=shown_context(message),
        folder=one_line(message.folder, 1000),
    )


def _newest_first(messages: Iterable[Message]) -> list[Message]:
    return sorted(messages, key=lambda message: (message.moment, message.text), reverse=True)


def _says_the_same(match: Match, text: str) -> bool:
    """A strong match alone may be a neighbouring subject, or the very opposite."""
    title = match.record.title
    return (
        match.score >= STRONG
        and _holds_most_of(title, text)
        and is_negative(title) == is_negative(text)
        and _holds_most_of(_forbidden(title), _forbidden(text))
    )


def _holds_most_of(title: str, text: str) -> bool:
    wanted = set(terms(title))
    return len(wanted & set(terms(text))) >= _SHARE_OF_A_TITLE * len(wanted)


def _forbidden(text: str) -> str:
    """The clauses that say no: `pnpm, never npm` and `npm, never pnpm` differ in nothing else."""
    return " ".join(filter(is_negative, _CLAUSE_END.split(text)))


def _subject(text: str) -> str:
    return " ".join(_SCOLDING.sub(" ", text.replace("’", "'")).split()) or text
