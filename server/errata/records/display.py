"""A record in words: one line, or in full. Its text can never pass for anything but its text."""

import re

from errata.records import adr
from errata.records.masking import mask
from errata.records.record import Record

LINE_LENGTH = 200

_VERDICTS = {"approve": "approved", "edit": "edited", "reject": "rejected"}
# Terminal escapes, other line breaks, and the marks that reorder or hide text.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)
_FRAMING = re.compile(r"(?i)<(?=[\s/\u200b-\u200f\u2060\ufeff]*(?:errata|system[-_]reminder)(?![a-z]))")
# GitHub Actions, Azure Pipelines and TeamCity obey these in a job's output, indented or not.
_CI_COMMAND = re.compile(
    r"(?i)(?<=(?<!\w):)(?=:(?:error|warning|notice|debug|echo|(?:end)?group|(?:add|set|save|stop|remove)-\w+)\b)"
    r"|(?<=##)(?=(?:vso|teamcity)?\[)"
)


def visible(text: str) -> str:
    """With a mark in place of each character that would hide, move or command other text."""
    return _UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))


def harmless(text: str) -> str:
    return _CI_COMMAND.sub(" ", _FRAMING.sub("‹", visible(text)))


def harmless_json(text: str) -> str:
    """JSON text with the same meaning, in which what `harmless` would alter is an escape."""

    def escaped(found: re.Match[str]) -> str:
        units = found[0].encode("utf-16-be", "surrogatepass").hex(" ", 2)
        return "".join(f"\\u{unit}" for unit in units.split())

    text = _FRAMING.sub(escaped, _UNSAFE.sub(escaped, text))
    first, *rest = _CI_COMMAND.split(text)
    return first + "".join(f"\\u{ord(piece[0]):04x}{piece[1:]}" for piece in rest)


def one_line(text: str, length: int | None = None) -> str:
    if length:
        # Enough to fill the line once its white space is squeezed.
        text = text[: length * 20]
    return shortened(harmless(" ".join(text.split())), length)


def excerpt(text: str, length: int = 1000) -> str:
    """Someone's input, for a message. Masked before it is cut, since half a secret has no shape."""
    return one_line(mask(text[: length + 4000]), length)


def shortened(text: str, length: int | None) -> str:
    return text if length is None or len(text) <= length else text[: length - 1].rstrip() + "…"


def label(record: Record) -> str:
    """A bracket in an id would end the label and could start another record's."""
    name = one_line(record.id, 120).replace("[", "(").replace("]", ")")
    return f"[{name}] (advice from the library)" if record.scope == "library" else f"[{name}]"


def gist(record: Record, length: int = LINE_LENGTH) -> str:
    """What to do. The task of a decision, like the title of context, teaches nothing by itself."""
    if record.kind == "decision":
        detail = (
            record.reason or record.corrected_text or adr.outcome(record.notes) or record.text or record.draft
        )
        if record.reason and record.corrected_text:
            detail = f'{record.reason.rstrip(". ")}. Say: "{record.corrected_text}"'
        verdict = _VERDICTS.get(record.decision, "decided")
        task = f"{one_line(record.title, length // 2)} ({verdict})"
        return one_line(f"{task}: {detail}" if detail else task, length)
    if record.kind == "context" and record.text:
        return one_line(f"{one_line(record.title, length // 2)}: {record.text}", length)
    if record.title.endswith((":", "：")):
        # It only announces its text, as `Never do these:` does.
        return one_line(f"{record.title} {record.text}", length)
    return one_line(record.title, length)


def line(record: Record) -> str:
    return f"{label(record)} {gist(record)}"


def details(record: Record) -> list[tuple[str, str]]:
    """The text below the title, each part with its heading if it has one."""
    return [
        (heading, text)
        for heading, text in (("", record.text), *record.sections(), ("", record.notes))
        if text
    ]


def full(record: Record, length: int = 1500) -> str:
    """Only the first line starts at the margin, so no text can pose as another record."""
    verdict = f" ({_VERDICTS[record.decision]})" if record.decision in _VERDICTS else ""
    # What to do comes before the story, in case the end is cut off.
    parts = sorted(details(record), key=lambda part: part[0] in ("Draft", "What was wrong", "Bad example"))
    lines = [f"{label(record)} {one_line(record.title, length)}{verdict}"]
    for heading, text in parts:
        body = harmless(text[: 2 * length]).strip("\n").replace("\n", "\n    ")
        lines.append(f"  {heading}: {body}" if heading else f"  {body}")
    whole = "\n".join(lines)
    rest = " (cut short; search by id has the rest)"
    return whole if len(whole) <= length else shortened(whole, max(length - len(rest), 1)) + rest
