"""Whether a message reads as a correction or a rule for the future.

A logistic regression over words and grammar. It needs no encoder, so it is the same with any and with
none. `make train` makes its weights from the examples in benchmarks/data/feedback/training.
"""

import json
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import combinations, pairwise

from errata.search.texts import bounded
from errata.search.words import CJK, STOP_WORDS

WEIGHTS = "detector.json"
_MOST_SENTENCES = 24
_LONG = 160
# Pasted text is not the user's own word.
_PASTED = re.compile(r"(?ms)^\s{0,9}```.*?(?:^\s{0,9}```|\Z)|^>[^\n]*")
_CODE = re.compile(
    r"`[^`\n]{1,200}`|\bhttps?://\S+|(?<![\w./-])[\w.-]{1,60}(?:/[\w.-]{1,60}){1,20}|\b\w{1,40}\.[a-z]{1,4}\b"
)
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。？！])|\n")
_TOKEN = re.compile(r"\w+|[^\w\s]")
# Words that do the same job in a sentence, so that what is learned of one holds for the others.
_ROLES = {
    word: role
    for role, words in {
        "NOT": "not dont doesnt didnt isnt arent wasnt werent cant wont shouldnt never no avoid stop",
        "YOU": "you u youve youre your youd",
        "WE": "we our weve us here team",
        "I": "i my im ive me id",
        "EVER": "always every whenever anytime everywhere any ever future forward default generally",
        "NORM": "should must supposed prefer rather convention policy rule standard habit belongs goes",
        "SAID": "said asked told meant wanted mentioned agreed ask say",
        "BAD": "wrong incorrect broke missed forgot ignored overkill unnecessary verbose too invented hate",
        "AGAIN": "revert undo back restore redo again still already keep keeps instead",
        "GOOD": "thanks perfect great nice good love exactly awesome cleaner better lovely excellent",
        "DO": "add make create write show implement build run fix check update set send find explain",
        "WHY": "why what how which where when who",
        "IS": "is are do does did can could would will was",
        "NOW": "now yet today once tonight just",
        "HENCEFORTH": "앞으로 앞으로는 앞으론 다음부터 다음부터는 다음부턴 이제부터 항상 매번 절대",
        "PAST": "Xed",
        "ASK": "?",
        "PAUSE": ", .",
    }.items()
    for word in words.split()
}
_GRAMMAR = {*_ROLES, *(word.replace("'", "") for word in STOP_WORDS)}


@dataclass(frozen=True)
class Detector:
    weights: Mapping[str, float]
    bias: float
    """With the threshold taken off, so that feedback scores above zero."""

    def score(self, message: str) -> float:
        text = _PASTED.sub("\n", bounded(message)).strip()
        sentences = [part for part in SENTENCE_END.split(text) if len(part) > 11]
        best = self._score(text) if text else -math.inf
        if len(text) < _LONG or len(sentences) < 2:
            return best
        # Feedback may be one sentence of many. Each is one more chance to be wrong, so the bar rises.
        sentences = (
            sentences[: _MOST_SENTENCES // 2] + sentences[_MOST_SENTENCES // 2 :][-_MOST_SENTENCES // 2 :]
        )
        return max(best, max(map(self._score, sentences)) - 0.8 * math.log(len(sentences)))

    def _score(self, text: str) -> float:
        return self.bias + sum(self.weights.get(name, 0.0) * value for name, value in features(text).items())


def is_feedback(message: str) -> bool:
    return _detector().score(message) > 0


def features(text: str) -> dict[str, float]:
    """Four views of the text. Each has a fixed length, however long the text is."""
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    text = re.sub(r"\d+", "0", _CODE.sub(" _ ", text).replace("'", ""))
    tokens = ["^", *_TOKEN.findall(text), "$"]
    shapes = list(map(_shape, tokens))
    roles = [
        role
        for token, shape in zip(tokens, shapes, strict=True)
        if (role := _ROLES.get(token) or _ROLES.get(shape))
    ]
    opening = _ROLES.get(tokens[1], shapes[1])
    views = (
        (1.0, {*tokens, *map(" ".join, pairwise(tokens)), " ".join(tokens[:3])}),
        (1.0, {f"~{piece}" for token in tokens[1:-1] for piece in _pieces(token)}),
        (1.0, {f"={' '.join(shapes[i : i + n])}" for n in (2, 3) for i in range(len(shapes) - n + 1)}),
        (
            0.7,
            {
                *(f"+{a} {b}" for a, b in combinations(roles[:20], 2)),
                *(f"+^{opening} {r}" for r in roles),
                *roles,
            },
        ),
    )
    return {name: weight * len(view) ** -0.5 for weight, view in views for name in view}


def _shape(token: str) -> str:
    """Without its topic, "you renamed the column" is "you Xed the X"."""
    if token in _GRAMMAR or not token.isalpha():
        return token
    if not token.isascii():
        # Korean and Japanese carry their grammar at the end of a word.
        return f"X{token[-1]}"
    return "X" + next((ending for ending in ("ed", "ing", "s") if token.endswith(ending)), "")


def _pieces(token: str) -> Iterator[str]:
    padded = f"<{token[:80]}>"
    for size in (1, 2, 3) if re.search(f"[{CJK}]", token) else (3, 4):
        yield from (padded[start : start + size] for start in range(len(padded) - size + 1))


@cache
def _detector() -> Detector:
    return Detector(**json.loads(files(__package__).joinpath(WEIGHTS).read_bytes()))
