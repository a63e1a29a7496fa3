"""The sentences that a person wrote, in a message that may also hold code, logs and quotations."""

import re
import unicodedata
from collections.abc import Iterator

from errata.search.texts import bounded

_QUOTED = re.compile(r'(?ms)^\s{0,9}```.*?(?:^\s{0,9}```|\Z)|^\s{0,9}""".*?(?:"""|\Z)|^>[^\n]*')
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\d\.)(?<!\.\.)(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。？！])")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+")
# How a line of a terminal, a log, a trace, a diff or a table starts.
_PRINTED = re.compile(
    r"\W{0,3}\d{4}-\d\d-\d\d[T ]\d|.{0,12}\d\d:\d\d:\d\d"
    r"|\s*(?:[{}\]|│├└⎿⏺❯✓✔✗●]"
    r"|\[(?!(?:[a-z -]{1,20}|IMPORTANT|NOTE|RULE|REMINDER)\] \w)"
    r"|[$+]\s|===|--- \w|//|at \S+ \(|-\w, --)"
    r"|\s*\S+:\d+(?::\d+)?:|\s*(?:\w*Error|error|fatal|remote|warning|FAIL|WARN|INFO|DEBUG)\b ?[:\[]"
    r"|\S{1,60}@\S{1,60} .{0,60}[%$>] "
)
# People do not indent what they type, except a list.
_INDENTED = re.compile(r"(?: {2,}|\t)(?![\s*•-]|\d{1,2}[.)] )")
_HEADING = re.compile(r"#+ |[A-Z][\w-]{1,40}:\s*$")
# How a line opens that speaks to the agent, perhaps after a mark such as `a.py:3:` or `[1]`.
_SPOKEN = re.compile(
    r"(?i)(?:\S{1,80}[:\]] |[^\w\s]{1,3} )?"
    r"(?:always|never|do not|don.?t|stop|use|we|i|you(?! (?:can|may|should|must|have|are|need)))[ ']\w"
)
# In a longer message, such a line is more often a compiler's advice or a comment in code.
_FEW_LINES = 8
# A review bot's finding: its title, its grade, and its text.
_FINDING = re.compile(r"(?m)^(?:.*\n\n)?(?:High|Medium|Low) Severity\n(?s:.*)")
_INLINE_CODE = re.compile(r"`[^`\n]{1,200}`|(?<!\S)[@\w.:-]{0,60}/\S+")
# The share of letters that makes a text prose. A message of one line was typed, whatever command it names.
_PROSE, _PROSE_IN_ONE_LINE = 0.75, 0.5


def sentences(message: str) -> list[str]:
    text = _FINDING.sub("", _QUOTED.sub("\n", bounded(message)))
    least = _PROSE if "\n" in text else _PROSE_IN_ONE_LINE
    found = []
    for line in _typed_lines(text):
        for sentence in _SENTENCE_END.split(_BULLET.sub("", line)):
            if _share_of_letters(sentence) > least and not _INLINE_CODE.fullmatch(sentence.strip()):
                found.append(" ".join(sentence.split()))
    return found


def _typed_lines(text: str) -> Iterator[str]:
    """Once a program's output has begun, it goes on to the next empty line, or to the message's last."""
    lines = text.strip().splitlines()
    if len(lines) == 1:
        # A heading has text below it. Alone, it is Claude Code's way to say "remember this".
        yield lines[0].removeprefix("# ")
        return
    is_output = False
    for number, line in enumerate(lines, 1):
        if len(lines) <= _FEW_LINES and _SPOKEN.match(words := line.lstrip("# \t")):
            is_output = False
            yield words
            continue
        if _PRINTED.match(line):
            is_output = True
            continue
        if not line.strip() or number == len(lines):
            is_output = False
        if not (is_output or _INDENTED.match(line) or _HEADING.match(line)):
            yield line


def _share_of_letters(sentence: str) -> float:
    signs = "".join(_INLINE_CODE.sub("code", sentence).split())
    # In Thai and Hindi, many letters are marks.
    letters = [sign for sign in signs if unicodedata.category(sign)[0] in "LM" or sign in "'’,.?!"]
    return len(letters) / max(len(signs), 1)
