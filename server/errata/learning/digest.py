"""What people said, as short lines for the agent to judge, the likeliest corrections first.

No small classifier can tell a lasting correction from other messages, so nothing is left out for its score.
"""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from errata.clients.transcripts import Message
from errata.learning import detector
from errata.learning.cues import cues, is_negative
from errata.learning.sentences import sentences
from errata.records.display import one_line
from errata.records.masking import mask
from errata.records.record import plain
from errata.search.words import is_small_talk, terms

_SHORT_MESSAGE = 160
_SHORT_LINE, _LONGEST_LINE = 50, 240
_TYPED_AT_THE_START = 2
# Ten times what fits in a digest. All pairs of these are compared, and the rest are dropped.
_CANDIDATES = 3000
_SAME_THING = 0.75
# What raises a line, roughly in log odds.
_FOR_A_CUE = 2.25
_FOR_AN_ECHO = 8.0
_FOR_REPETITION = 3.0
_REFERS_BACK = re.compile(r"(?i)(?:that|those|it|they|the latter|the former)\b")
_FILLERS = frozenset(terms("ok okay yes yeah yep great thanks hmm well"))
_CHORES = frozenset(
    terms(
        "commit push pull pr draft open create branch merge rebase main conflicts review comments changes"
        " run fix check tests lint build ci failing passing errors implement continue another"
    )
)


@dataclass
class Line:
    """One distinct thing that was said."""

    text: str
    latest: Message
    score: float
    """From its wording alone."""
    is_routine: bool
    """Whether it is of a kind that comes again without meaning anything."""
    conversations: set[str] = field(default_factory=set)
    echo: float = 0.0
    """From 0 to 1: how much of it was also said in another conversation."""

    @property
    def priority(self) -> float:
        if self.is_routine:
            return self.score
        return self.score + _FOR_AN_ECHO * self.echo + _FOR_REPETITION * math.log(len(self.conversations))

    def absorb(self, other: "Line") -> None:
        self.conversations |= other.conversations
        if other.latest.moment > self.latest.moment:
            self.latest = other.latest


@dataclass(frozen=True)
class Digest:
    lines: list[Line]
    dropped: int
    """How many were too unlikely to be kept, in a long history."""


def digest(said: Iterable[Message]) -> Digest:
    lines: dict[str, Line] = {}
    dropped = 0
    for message in said:
        for line in _lines_of(message):
            lines.setdefault(plain(line.text), line).absorb(line)
        if len(lines) > 10 * _CANDIDATES:
            dropped += len(lines) - 5 * _CANDIDATES
            lines = {plain(line.text): line for line in _likeliest(lines.values(), 5 * _CANDIDATES)}
    candidates = _likeliest(lines.values(), _CANDIDATES)
    distinct = _compared(candidates)
    return Digest(_likeliest(distinct, len(distinct)), dropped + len(lines) - len(candidates))


def _lines_of(message: Message) -> Iterator[Line]:
    # Masked before it is cut, since half a secret would not be recognised.
    parts = _passages(sentences(mask(message.text)))
    for number, part in enumerate(parts):
        kinds = cues(part)
        if not kinds and (is_small_talk(part) or (len(parts) > 1 and len(terms(part)) < 3)):
            continue
        text = one_line(part, _LONGEST_LINE)
        # Cues count for more than in the nudge, since a false alarm costs only a line.
        score = detector.score(part) / 2 + _FOR_A_CUE * len(kinds)
        # A long line takes the room of two, and a long message is often a specification.
        score -= math.log(max(len(text), _SHORT_LINE)) + math.log(len(parts)) / 2
        # Pasted text lies in the middle of a message, and comes again word for word.
        may_be_pasted = _TYPED_AT_THE_START <= number < len(parts) - 1
        is_routine = not kinds and (may_be_pasted or _CHORES.issuperset(_telling_words(part)))
        yield Line(text, message, score, is_routine, {message.conversation})


def _passages(said: Sequence[str]) -> list[str]:
    """A short message stays whole. A long one falls into sentences, each with those that refer to it."""
    if sum(map(len, said)) <= _SHORT_MESSAGE:
        return [" ".join(said)]
    passages = [said[0]]
    for sentence in said[1:]:
        if _REFERS_BACK.match(sentence) and len(passages[-1]) + len(sentence) < _LONGEST_LINE:
            passages[-1] += f" {sentence}"
        else:
            passages.append(sentence)
    return passages


def _likeliest(lines: Iterable[Line], count: int) -> list[Line]:
    return heapq.nlargest(count, lines, key=lambda line: (line.priority, line.latest.moment))


def _compared(lines: Sequence[Line]) -> list[Line]:
    """Joins the lines that say the same, and gives the others their echo."""
    words = [_telling_words(line.text) for line in lines]
    kept: dict[int, Line] = {}
    for index, likeness in enumerate(_likeness_to_earlier(words)):
        line = lines[index]
        twins = [
            other
            for other, cosine in likeness.items()
            if cosine >= _SAME_THING
            and other in kept
            and _one_holds_the_other(words[index], words[other])
            and is_negative(line.text) == is_negative(lines[other].text)
        ]
        if twins:
            kept[min(twins)].absorb(line)
            continue
        kept[index] = line
        for other, cosine in likeness.items():
            if (
                cosine > min(line.echo, lines[other].echo)
                and line.conversations != lines[other].conversations
            ):
                line.echo = max(line.echo, cosine)
                lines[other].echo = max(lines[other].echo, cosine)
    return list(kept.values())


def _telling_words(text: str) -> list[str]:
    """Each once, in order."""
    return [word for word in dict.fromkeys(terms(text)) if word not in _FILLERS]


def _likeness_to_earlier(texts: Sequence[list[str]]) -> Iterator[dict[int, float]]:
    """For each text, its cosine with the earlier ones that share a word. Rare words weigh more."""
    frequency = Counter(word for words in texts for word in words)
    weights = {word: math.log(1 + len(texts) / count) for word, count in frequency.items()}
    earlier: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
    for index, words in enumerate(texts):
        length = math.hypot(*(weights[word] for word in words))
        cosines: defaultdict[int, float] = defaultdict(float)
        for word in words:
            weight = weights[word] / length
            for other, theirs in earlier[word]:
                cosines[other] += weight * theirs
            earlier[word].append((index, weight))
        yield cosines


def _one_holds_the_other(one: list[str], other: list[str]) -> bool:
    """In the same order: "pnpm, not npm" is not "npm, not pnpm"."""
    shorter, longer = sorted((one, other), key=len)
    return [word for word in longer if word in shorter] == shorter
