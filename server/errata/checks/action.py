"""What the agent is about to do, or has done, in the terms that checks look at."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from errata.checks.changes import Change
from errata.lazy import lazy_property
from errata.shell import wrappers
from errata.shell.command import Command

# How a run of a required command ended. Nothing is known of one that was `hidden` or in the `background`.
Result = Literal["passed", "failed", "hidden", "background"]


class Subject(NamedTuple):
    """One text in which a pattern is searched."""

    text: str
    path: str = ""
    line: int = 0
    branch: str | None = None
    """If an earlier command of the same call changed it, or this happens in another work tree."""
    plain: str = ""
    """A second spelling: `git push` for `git -C web push`."""


@dataclass(frozen=True)
class Invocation:
    """One simple command of a call."""

    command: Command
    subject: Subject
    behind: Sequence["Invocation"] = ()
    """What it runs through runners such as `uv run`, outermost first."""
    writes: Sequence[str] = ()
    """The paths, from the root, that it plainly changes."""

    @property
    def layers(self) -> Sequence["Invocation"]:
        return (self, *self.behind)

    @property
    def git_verb(self) -> str:
        """`commit` for `rtk git -C web commit`. Empty if it is no git command."""
        words = wrappers.without_git_options(self.layers[-1].command.words)
        return words[1] if words[0] == "git" and words[1:] else ""


class Ending(NamedTuple):
    """How a shell call ended."""

    succeeded: bool | None
    """None where the client does not tell."""
    output: str = ""
    is_background: bool = False


class History(Protocol):
    """What the conversation has done so far. Paths are from the root, the latest change last."""

    scratch: set[str]
    """The files that it made where git ignores them, which the other lists leave out."""

    def changed(self) -> Sequence[str]: ...

    def changed_in_turn(self) -> Sequence[str]: ...

    def result(self, check_key: str, changed: Sequence[str]) -> Result | None:
        """Of the latest run that a check required, unless those files were different then."""


class Surroundings:
    """What a check may ask about the files around an action. This one is for an action that has none."""

    def path_of(self, word: str, command: Command) -> str | None:
        """The path from the root that a command's word names; None if it is outside, or cannot be known."""
        return None

    def is_outside(self, word: str, command: Command) -> bool:
        """Whether the word is known to name a path outside the project."""
        return False

    def holds_project(self, word: str, command: Command) -> bool:
        """Whether the word names the root, or a folder above it."""
        return False

    def text_of(self, word: str, command: Command) -> str | None:
        """What the file holds by the time that the command reads it, if that can be known."""
        return None

    def uncommitted(self, command: Command) -> Sequence[str]:
        """The changed paths of the work tree in which the command runs."""
        return ()

    def committed(self, command: Command, *, last_only: bool = False) -> Sequence[str]:
        """The paths that its branch has changed since it left the default one."""
        return ()

    def earlier_changes(self) -> Sequence[Change]:
        """Those of this turn, from which a line may be on its way to another file."""
        return ()


@dataclass(frozen=True)
class Action:
    """Each target reads its own part, and a part that is empty is not judged."""

    branch: str = ""
    script: str = ""
    commands: Sequence[Invocation] = ()
    changes: Sequence[Change] = ()
    tool: str = ""
    """`NAME ARGUMENTS`, of a tool that neither runs a command nor changes a file."""
    reply: str = ""
    folder: str | None = "."
    """Where the agent is, from the root; None outside it."""
    ends_turn: bool = False
    diff: Literal["", "uncommitted", "branch"] = ""
    """Set when `changes` are the whole of a piece of work, as in `errata check`."""
    history: History | None = None
    surroundings: Surroundings = field(default_factory=Surroundings)

    @lazy_property
    def command_lines(self) -> str:
        """Every spelling of every command, also behind its runners, on a line of its own."""
        subjects = [layer.subject for invocation in self.commands for layer in invocation.layers]
        return "\n".join(text for subject in subjects for text in (subject.text, subject.plain) if text)
