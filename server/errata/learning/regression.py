"""A logistic regression over words and grammar, which gives the odds that a text is feedback.

It needs no encoder, so it is the same with any and with none. `make train` makes its weights from the
examples in benchmarks/data/feedback/training.
"""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import combinations, pairwise

from errata.search.words import CJK, STOP_WORDS

WEIGHTS = "regression.json"
_CODE = re.compile(
    r"`[^`\n]{1,200}`|\bhttps?://\S+|(?<![\w./-])[\w.-]{1,60}(?:/[\w.-]{1,60}){1,20}|\b\w{1,40}\.[a-z]{1,4}\b"
)
_TOKEN = re.compile(r"\w+|[^\w\s]")
_CJK = re.compile(f"[{CJK}]")
# Words that do the same job in a sentence, so that what is learned of one holds for the others.
_WORDS_BY_ROLE = {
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
}
_ROLES = {word: role for role, words in _WORDS_BY_ROLE.items() for word in words.split()}
_GRAMMAR = {*_ROLES, *(word.replace("'", "") for word in STOP_WORDS)}
_MOST_ROLES = 20
_WEIGHT_OF_ROLES = 0.7


@dataclass(frozen=True)
class Regression:
    weights: Mapping[str, float]
    bias: float
    """With the threshold taken off, so that feedback scores above zero."""

    def score(self, text: str) -> float:
        return self.bias + sum(self.weights.get(name, 0.0) * value for name, value in features(text).items())


@cache
def trained() -> Regression:
    return Regression(**json.loads(files(__package__).joinpath(WEIGHTS).read_bytes()))


def features(text: str) -> dict[str, float]:
    """Four views of the text. Each has a fixed length, however long the text is."""
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    text = re.sub(r"\d+", "0", _CODE.sub(" _ ", text).replace("'", ""))
    tokens = ["^", *_TOKEN.findall(text), "$"]
    shapes = [_shape(token) for token in tokens]
    views = (
        (1.0, _words(tokens)),
        (1.0, {f"~{piece}" for token in tokens[1:-1] for piece in _pieces(token)}),
        (1.0, _runs_of_shapes(shapes)),
        (_WEIGHT_OF_ROLES, _pairs_of_roles(tokens, shapes)),
    )
    values = {}
    for weight, view in views:
        for name in view:
            values[name] = weight * len(view) ** -0.5
    return values


def _words(tokens: Sequence[str]) -> set[str]:
    pairs = [" ".join(pair) for pair in pairwise(tokens)]
    opening = " ".join(tokens[:3])
    return {*tokens, *pairs, opening}


def _runs_of_shapes(shapes: Sequence[str]) -> set[str]:
    runs = set()
    for length in (2, 3):
        for start in range(len(shapes) - length + 1):
            runs.add("=" + " ".join(shapes[start : start + length]))
    return runs


def _pairs_of_roles(tokens: Sequence[str], shapes: Sequence[str]) -> set[str]:
    roles = []
    for token, shape in zip(tokens, shapes, strict=True):
        if role := _ROLES.get(token) or _ROLES.get(shape):
            roles.append(role)
    opening = _ROLES.get(tokens[1], shapes[1])
    pairs = [f"+{one} {other}" for one, other in combinations(roles[:_MOST_ROLES], 2)]
    after_opening = [f"+^{opening} {role}" for role in roles]
    return {*roles, *pairs, *after_opening}


def _shape(token: str) -> str:
    """Without its topic, "you renamed the column" is "you Xed the X"."""
    if token in _GRAMMAR or not token.isalpha():
        return token
    if not token.isascii():
        # Korean and Japanese carry their grammar at the end of a word.
        return f"X{token[-1]}"
    for ending in ("ed", "ing", "s"):
        if token.endswith(ending):
            return f"X{ending}"
    return "X"


def _pieces(token: str) -> Iterator[str]:
    padded = f"<{token[:80]}>"
    sizes = (1, 2, 3) if _CJK.search(token) else (3, 4)
    for size in sizes:
        for start in range(len(padded) - size + 1):
            yield padded[start : start + size]
