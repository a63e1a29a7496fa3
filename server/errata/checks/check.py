"""A check, the `Target` that says what it looks at, and what it finds."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple, Self

from errata.budget import Budget
from errata.checks.action import Action, Ending, Result, Subject
from errata.checks.changes import Change
from errata.checks.keys import Keys
from errata.checks.patterns import Matcher, Regex, search
from errata.lazy import lazy_property
from errata.records import globs
from errata.records.display import excerpt
from errata.records.record import Record

# The strongest first.
ACTIONS = ("block", "ask", "hold", "warn")


class Base(NamedTuple):
    """The folder at which a check's paths start, if that is not the root. Each part ends in a slash."""

    below: str = ""
    """From the root to a package with records of its own."""
    above: str = ""
    """From a submodule's parent to the root."""

    def inner(self, path: str) -> str | None:
        """A path from the root, as the check sees it; None if it is none of its business."""
        if f"{path}/" == self.below:
            return "."
        if path == "." and self.above:
            return self.above.removesuffix("/")
        return self.above + path.removeprefix(self.below) if path.startswith(self.below) else None

    def includes(self, folder: str | None) -> bool:
        """Only a package's check minds where the agent is."""
        return not self.below or (folder is not None and self.inner(folder) is not None)


@dataclass(frozen=True)
class Check:
    """Two checks are equal when they judge alike."""

    rule: Record = field(compare=False)
    target: "Target"
    branch: "Regex | None"
    paths: tuple[str, ...]
    action: str
    catches: tuple[str, ...] = field(compare=False)
    allows: tuple[str, ...] = field(compare=False)
    base: Base = field(default=Base(), compare=False)

    @lazy_property
    def key(self) -> str:
        """For what a conversation remembers of it. It outlasts a change of the rule's words."""
        return f"{zlib.crc32(ascii((self.target, self.paths, self.base)).encode()):x}"

    def covers(self, path: str) -> bool:
        return self.names(self.paths, path) if self.paths else path.startswith(self.base.below)

    def names(self, patterns: tuple[str, ...], path: str) -> bool:
        """Whether these globs of the check match a path from the root."""
        inner = self.base.inner(path)
        return inner is not None and globs.matches(patterns, inner)

    def holds_on(self, branch: str, budget: Budget) -> bool:
        return not self.branch or search(self.branch, branch, budget) is not None


class Evidence(NamedTuple):
    """What was found, as a phrase with blanks. Users' text fills them only once it is masked and cut."""

    phrase: str
    """`{path}` and `{quote}` stand for the subject's path and text."""
    blanks: Mapping[str, str] = {}


@dataclass(frozen=True)
class Finding:
    check: Check
    subject: Subject
    evidence: Evidence
    at: int = 0
    """Where in the subject's text the match begins."""
    waiver: str | None = None
    """The reason that a comment gives for excusing it, which may be empty."""
    once: bool = False
    """Whether the agent may stop after being sent back for it once."""


class Target(ABC):
    """What a check looks at. Each is a frozen dataclass of its own keys, in a module of `targets/`."""

    name: ClassVar[str]
    keys: ClassVar[tuple[str, ...]]
    """Those that it takes, besides the ones that all checks have."""
    unit: ClassVar[str] = ""
    """What it finds in a repository's files, if it looks at files: a line, a path."""
    follows_work: ClassVar[bool] = False
    """Whether it reads the conversation's history, which is kept only where a check does."""

    @classmethod
    @abstractmethod
    def read(cls, keys: Keys) -> Self:
        """Raises ErrataError if the keys make no check."""

    @abstractmethod
    def looks_at(self, action: Action) -> bool:
        """Whether the action has the part that this target judges."""

    def prepare(self, check: Check, action: Action) -> None:  # noqa: B027
        """Work that checks share, and that is charged to none of them."""

    @abstractmethod
    def findings(self, check: Check, action: Action, budget: Budget) -> Iterator[Finding]:
        """Raises OverBudget when it takes too long. The judge sees to `branch`."""

    @abstractmethod
    def example(self, text: str, budget: Budget) -> Action:
        """The action that one of `catches` or `allows` stands for."""

    def missing_examples(self, check: Check) -> str:
        """What a check that a tool saves still needs."""
        if check.catches and check.allows:
            return ""
        return "both `catches`, a breach, and `allows`, an innocent look-alike"

    def why_not_caught(self, check: Check, example: str, budget: Budget) -> str:
        """Empty if the example is caught."""
        return "" if self.find_in(check, example, budget) else self.why_missed(check, example, budget)

    def why_not_allowed(self, check: Check, example: str, budget: Budget) -> str:
        """Empty if the example is allowed."""
        finding = self.find_in(check, example, budget)
        return f"`forbid` matches `{excerpt(finding.subject.text, 120)}`; narrow it" if finding else ""

    def why_missed(self, check: Check, example: str, budget: Budget) -> str:
        return "`forbid` does not match it"

    def find_in(self, check: Check, example: str, budget: Budget) -> Finding | None:
        # An example is in no file.
        anywhere = replace(check, paths=())
        return next(self.findings(anywhere, self.example(example, budget), budget), None)

    def as_change(self, path: str, read: Callable[[], str]) -> Change:
        """With a `unit`: the change in which it would find all that a file holds today."""
        return Change(path, None, read())

    def fine_example(self, check: Check) -> str:
        """What a blocked agent is shown."""
        return check.allows[0] if check.allows else ""

    def result(self, check: Check, action: Action, ending: Ending, budget: Budget) -> Result | None:
        """With `follows_work`: how the command that it requires ended, if this call ran it."""
        return None


@dataclass(frozen=True)
class Forbidding(Target):
    """A target whose breach is a match of `forbid`."""

    keys: ClassVar[tuple[str, ...]] = ("forbid", "unless")

    forbid: Matcher

    @classmethod
    def read(cls, keys: Keys) -> Self:
        return cls(keys.matcher("forbid"))

    def matched(
        self, check: Check, subjects: Iterable[Subject], phrase: str, budget: Budget
    ) -> Iterator[Finding]:
        for subject in subjects:
            at = self.forbid.find(subject, budget)
            if at is not None:
                yield Finding(check, subject, Evidence(phrase), at)

    def why_not_caught(self, check: Check, example: str, budget: Budget) -> str:
        reason = super().why_not_caught(check, example, budget)
        if reason and replace(self, forbid=Matcher(self.forbid.pattern)).find_in(check, example, budget):
            return "`unless` excuses it"
        return reason
