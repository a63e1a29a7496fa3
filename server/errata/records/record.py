"""A record, and the vocabulary of its fields."""

import datetime as dt
import re
import secrets
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

Kind = Literal["rule", "decision", "lesson", "context"]
Status = Literal["open", "resolved", "archived"]
Scope = Literal["project", "private", "global", "library"]
# `runners` is a flag, and `rule` is an ast-grep rule: a mapping of whatever JSON can hold.
CheckValue = str | bool | tuple[str, ...] | Mapping[str, Any]
CheckData = Mapping[str, CheckValue]

FORMAT = 1
DATES = ("date", "resolved", "expires")
KINDS: tuple[Kind, ...] = get_args(Kind)
STATUSES: tuple[Status, ...] = get_args(Status)
FOLDERS: Mapping[Kind, str] = {
    "rule": "rules",
    "decision": "decisions",
    "lesson": "lessons",
    "context": "context",
}

SECTIONS: Mapping[Kind, Mapping[str, str]] = {
    "rule": {
        "what_was_wrong": "What was wrong",
        "what_is_right": "What is right",
        "why": "Why",
        "bad_example": "Bad example",
        "good_example": "Good example",
    },
    "decision": {"draft": "Draft", "corrected_text": "Corrected text", "reason": "Reason"},
    "lesson": {
        "what_happened": "What happened",
        "user_wanted": "What the user wanted",
        "solution_candidates": "Candidate fixes",
    },
    "context": {},
}

DECISIONS: Mapping[str, tuple[str, ...]] = {
    "approve": ("approved", "approval", "accept", "accepted", "praise", "승인"),
    "edit": ("edited", "corrected", "correction", "수정"),
    "reject": ("rejected", "rejection", "거절", "반려"),
}
LESSON_CATEGORIES: Mapping[str, tuple[str, ...]] = {
    "misunderstanding": ("오해",),
    "missing-knowledge": ("지식 부족",),
    "tool-failure": ("도구 실패",),
    "environment": ("환경 문제",),
    "repetition": ("반복 비효율",),
}
PRESCRIPTIONS: Mapping[str, tuple[str, ...]] = {
    "rule": ("규칙",),
    "claude_md": ("claude.md",),
    "review": ("리뷰",),
    "check": ("hook",),
    "skill": ("스킬",),
    "script": ("스크립트",),
    "library": ("라이브러리",),
    "mcp": ("mcp tool", "mcp server"),
    "other": ("기타",),
}

# Crockford's alphabet: nothing to misread when an id is typed from the screen.
ID_LETTERS = "0123456789abcdefghjkmnpqrstvwxyz"


@dataclass(frozen=True, slots=True)
class Record:
    """One rule, decision, lesson or piece of context. docs/records.md explains each field."""

    kind: Kind
    title: str
    id: str = ""
    date: dt.date | None = None
    status: Status = "open"
    project: str = ""
    decision: str = ""
    category: str = ""
    always: bool = False
    tags: tuple[str, ...] = ()
    tech_stack: tuple[str, ...] = ()
    related_services: tuple[str, ...] = ()
    when: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    checks: tuple[CheckData, ...] = ()
    related: tuple[str, ...] = ()
    supersedes: tuple[str, ...] = ()
    pattern: str = ""
    resolution: str = ""
    prescription: str = ""
    resolved: dt.date | None = None

    text: str = ""
    what_was_wrong: str = ""
    what_is_right: str = ""
    why: str = ""
    bad_example: str = ""
    good_example: str = ""
    draft: str = ""
    corrected_text: str = ""
    reason: str = ""
    what_happened: str = ""
    user_wanted: str = ""
    solution_candidates: str = ""
    notes: str = ""
    """Sections that the file's author added. They are read and recalled, and never rewritten."""

    scope: Scope = "project"
    file: str = ""
    """The absolute path, once saved."""

    # Programs pass the fields above by position, so later ones go here.
    commands: tuple[str, ...] = ()
    """The first words of the commands before which the agent must have read it."""
    review: bool = False
    """The agent checks its work against it at the end of a turn."""
    source: str = ""
    """The file that it was made from."""
    expires: dt.date | None = None
    """The last day on which it applies."""
    quote: str = ""
    """What `source` said, if the record puts it in other words."""

    def sections(self) -> list[tuple[str, str]]:
        """The filled sections, as heading and text."""
        pairs = ((heading, getattr(self, name)) for name, heading in SECTIONS[self.kind].items())
        return [(heading, text) for heading, text in pairs if text]

    @property
    def plain_title(self) -> str:
        """Equal for two records that have the same title, whatever its capitals."""
        return plain(self.title).lower()

    def title_key(self) -> tuple[str, str, str]:
        return self.kind, self.decision, self.plain_title

    def wording(self) -> tuple[str, ...]:
        """What the record says. Two records with the same wording are an exact repeat."""
        sections = (getattr(self, name) for name in SECTIONS[self.kind])
        return (self.kind, self.decision, *map(plain, (self.title, self.text, *sections, self.notes)))


@dataclass(frozen=True, slots=True)
class Problem:
    """Something in a file that needs a person's attention."""

    file: str
    line: int
    message: str
    stops_a_check: bool = False
    """Whether the file holds a check that is off because of this."""
    last_good_holds: bool = False
    """Whether the file's last version that read is enforced in its place."""


def new_id(kind: Kind) -> str:
    """Random, so that records made on two branches merge."""
    return f"{kind[0]}-{''.join(secrets.choice(ID_LETTERS) for _ in range(6))}"


def id_starts(typed: str) -> tuple[str, ...]:
    """What an id may start with, in lower case, if this is its start with or without the kind's letter."""
    return typed.lower(), *(f"{kind[0]}-{typed.lower()}" for kind in KINDS)


def plain(text: str) -> str:
    """The text without what does not change its meaning: spacing, a capital at the start, a final stop."""
    words = " ".join(unicodedata.normalize("NFC", text).split()).removesuffix(".")
    # Other capitals stay: `git branch -d` and `git branch -D` are different advice.
    return words[:1].lower() + words[1:]


def canonical(word: str, vocabulary: Mapping[str, tuple[str, ...]]) -> str | None:
    """The vocabulary's own spelling of `word`, whatever its case, spacing or language."""
    wanted = _squeezed(word)
    for name, synonyms in vocabulary.items():
        if wanted in map(_squeezed, (name, *synonyms)):
            return name
    return None


def _squeezed(word: str) -> str:
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFC", word).lower())
