"""What an instruction file says, whatever its wrapping, bullets and emphasis."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass

from errata.lazy import lazy_property
from errata.records.masking import MASK

_NEGATION = re.compile(
    r"(?i)\b(?:never|not|no|none|don.?ts?|\w+n['’]t|cannot|avoid\w*|refrain|stop|forbid\w*|prohibit\w*|ban(?:ned)?"
    r"|disallow\w*|discouraged|deprecated|unsupported|unsafe|dangerous|off.limits|out.of.scope|non.goals?"
    r"|anti.?patterns?|mistakes?|pitfalls?|smells?|red.flags?|bad|wrong|incorrect|violations?|reject\w*"
    r"|nie(?:mals)?|nicht|kein\w*|verbot\w*|vermeide\w*|jamais|pas|interdit\w*|[ée]vit\w*|nunca|não|prohibid\w*"
    r"|proibid\w*|mai|vietat\w*|не|нельзя|никогда|запрещ\w*)\b"
    r"|금지|하지 ?[마말않]|안 ?[됨된돼]|禁止|不要|不得|严禁|避免|ない|[❌✗✘🚫⛔👎]"
)
_UNSEEN = re.compile(r"(?s)<!--\s*errata:begin\b.*?<!--\s*errata:end\b|(?m:^) {0,3}<!--.*?-->")
_STRUCK_OUT = re.compile(r"(?<!~)~~[^~\n]+~~(?!~)")
_CODE = re.compile(r"(?ms)^[ \t]*(```|~~~).*?^[ \t]*\1|`[^`\n]*`")
_INCLUDE = re.compile(r"(?<![^\s*_])@([\w~./-]*\w)")
_MARKER = re.compile(r"[\s>]*(?:(?:[-*+•–·]|\d+[.)])\s+(?:\[[ xX]\]\s)?)?")
_NUMBERING = re.compile(r"(?:^|(?<=: ))[^\w:]{0,8}\d\d?[.)]\s")
_CLAUSE_END = re.compile(r"[.:;!?][*_`\"')]*(?:\s+|$)|[。：]")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![a-z])")
_WORD = re.compile(r"[^\W_]+")
_LONGEST_QUOTE = 400
_LONGEST_LABEL = 120
_STEM = 5

Clause = tuple[str, ...]


def negates(text: str) -> bool:
    """Whether, as a heading or a label, it may turn what stands below it into its opposite."""
    return bool(_NEGATION.search(text))


def includes(text: str) -> list[str]:
    """The files that the text pulls in by `@path`, as they are typed. Some may be people or packages."""
    if "@" not in text:
        return []
    return _INCLUDE.findall(_CODE.sub(" ", _UNSEEN.sub("", text)))


@dataclass
class _Passage:
    """A paragraph, a list item or a heading."""

    label: str
    """The nearest heading or label above it."""
    lines: list[str]


class Passages:
    """The text of one file, without its comments and without what `errata export` put there."""

    def __init__(self, text: str) -> None:
        self._passages = _cut(_UNSEEN.sub("", text))
        self._words: list[str] = []
        # A clause may start and end at any line's end too, since some files hold a rule a line.
        self._starts: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self._ends: set[int] = set()
        for passage in self._passages:
            for clause in _clauses(passage.lines):
                self._starts[clause[0]].append((len(self._words), passage.label))
                self._words += clause
                self._ends.add(len(self._words))

    def say(self, statement: str, details: str = "") -> bool:
        """Whether each clause stands here whole, and no label above has turned the statement round."""
        clauses = _clauses(statement.splitlines())
        unwrapped = [" ".join(passage.lines) for passage in _cut(_UNSEEN.sub("", details))]
        for clause in (*clauses, *_clauses(unwrapped)):
            if not self._labels_above(clause):
                return False
        if not clauses:
            return True
        was_negated = any(clause in self._negating_labels for clause in clauses[:-1])
        for label in self._labels_above(clauses[-1]):
            is_known = all(part in clauses for part in _clauses([label]))
            if is_known or not (was_negated or negates(label)):
                return True
        return False

    def closest_to(self, text: str) -> str:
        """The passage that shares the rarest words with `text`; empty if none shares any."""
        quotes = self._quotes()
        stems = [_stems(quote) for quote in quotes]
        frequency = Counter(stem for each in stems for stem in each)
        wanted = _stems(text)
        best, best_score = "", 0.0
        for quote, own in zip(quotes, stems, strict=True):
            shared = sum(math.log(1 + len(quotes) / frequency[stem]) for stem in own & wanted)
            # A long passage shares more by chance.
            score = shared / (len(own) + 1) ** 0.25
            if score > best_score:
                best, best_score = quote, score
        return best

    def _quotes(self) -> list[str]:
        quotes: list[str] = []
        for passage in self._passages:
            text = " ".join(passage.lines)
            if _is_label(text):
                continue
            parts = [text]
            if len(text) > _LONGEST_QUOTE:
                parts = [part for line in passage.lines for part in _SENTENCE_END.split(line)]
            if negates(passage.label):
                parts = [f"{passage.label}: {part}" for part in parts]
            quotes += (part for part in parts if len(part) <= 2 * _LONGEST_QUOTE)
        return quotes

    def _labels_above(self, clause: Clause) -> list[str]:
        """One for each place where the clause stands."""
        labels = []
        for start, label in self._starts.get(clause[0], ()):
            end = start + len(clause)
            if end in self._ends and tuple(self._words[start:end]) == clause:
                labels.append(label)
        return labels

    @lazy_property
    def _negating_labels(self) -> set[Clause]:
        labels = {passage.label for passage in self._passages}
        return set(_clauses([label for label in labels if negates(label)]))


def _cut(text: str) -> list[_Passage]:
    passages: list[_Passage] = []
    heading = label = ""
    goes_on = is_code = False
    for line in text.splitlines():
        words = _MARKER.sub("", line, count=1).strip()
        is_item = line.strip() != words
        if words.startswith(("```", "~~~")):
            is_code, goes_on = not is_code, False
            passages.append(_Passage(label, [words]))
        elif not words:
            goes_on = False
        elif is_code or words.startswith("|"):
            passages.append(_Passage(label, [words]))
        elif words.startswith("#"):
            heading = label = words.strip("# ")
            passages.append(_Passage(label, [words]))
            goes_on = False
        elif goes_on and not is_item and not (_is_label(words) and words[0].isupper()):
            passages[-1].lines.append(words)
        else:
            if not is_item and not line[0].isspace():
                label = words.strip("*_:： ") if _is_label(words) else heading
            passages.append(_Passage(label, [words]))
            goes_on = True
    return passages


def _is_label(text: str) -> bool:
    is_marked = text.startswith(("#", "```", "~~~")) or text.rstrip("*_").endswith((":", "："))
    return is_marked and len(text) <= _LONGEST_LABEL


def _clauses(lines: list[str]) -> list[Clause]:
    clauses = []
    for line in lines:
        text = _STRUCK_OUT.sub(" ", _MARKER.sub("", line, count=1))
        for part in _CLAUSE_END.split(_NUMBERING.sub(" ", text)):
            # What a secret was is not known here.
            if MASK not in part and (words := _words(part)):
                clauses.append(words)
    return clauses


def _words(text: str) -> Clause:
    return tuple(_WORD.findall(unicodedata.normalize("NFC", text).lower()))


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in _words(text)}
