"""The message that a command gives to a commit or a pull request, however it is passed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from errata.checks.action import Surroundings
from errata.shell import wrappers
from errata.shell.command import Command

if TYPE_CHECKING:
    from tree_sitter import Node

# The options that take a value, by their letters.
_GIT = {"m": "message", "F": "file", "C": "reuse-message", "c": "reedit-message", "t": "template"}
_GH = {"t": "title", "b": "body", "F": "body-file", "T": "template", "B": "base", "H": "head", "R": "repo"}
_GH |= {"a": "assignee", "l": "label", "m": "milestone", "p": "project", "r": "reviewer"}
_GIT_ADDS_TEXT = {"fixup", "squash", "e", "edit"}
_GH_ADDS_TEXT = {"f", "fill", "fill-first", "fill-verbose", "w", "web", "e", "editor", "template"}
_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution", "process_substitution")
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}")
_CAT = re.compile(r"""\$\(\s*(?:cat\s|<)\s*["']?([^\s"'<()|;&]+)["']?\s*\)""")
_EXPANDING_HEREDOC = re.compile(r"(?<!<)<<-?[ \t]*\w")
_EXPANSION = re.compile(r"\$[\w({]|`")
# In place of text that only the running shell could tell.
_UNKNOWN = "\ufffc"


class OutgoingMessage(NamedTuple):
    text: str
    is_whole: bool

    def is_known_at(self, position: int) -> bool:
        """Whether all of that line is."""
        start = self.text.rfind("\n", 0, position) + 1
        return _UNKNOWN not in self.text[start:].partition("\n")[0]

    @property
    def shown(self) -> str:
        return self.text.replace(_UNKNOWN, "…")


def of_commit(command: Command, script: str, surroundings: Surroundings) -> OutgoingMessage | None:
    words = wrappers.without_git_options(command.words)
    if words[:2] != ("git", "commit") or "--dry-run" in words:
        return None
    options = list(_options(words[2:], _GIT, ("trailer", "author", "date", "cleanup"), attached="uS"))
    reader = _Reader(command, script, surroundings, wrappers.git_folder(command.words))
    parts = [reader.word(value) for name, value in options if name == "message"]
    parts += (reader.file(value) for name, value in options if name == "file")
    names = {name for name, _ in options}
    is_whole = bool(parts) and not names & _GIT_ADDS_TEXT
    parts += (
        reader.word(re.sub(r"^([\w-]+)=", r"\1: ", value)) for name, value in options if name == "trailer"
    )
    if names & {"s", "signoff"}:
        parts.append("Signed-off-by: Name <name@example.com>")
    return _joined(parts, is_whole=is_whole)


def of_pull_request(command: Command, script: str, surroundings: Surroundings) -> OutgoingMessage | None:
    if command.words[0] != "gh":
        return None
    words = wrappers.after_options(command.words[1:], ("-R", "--repo"))
    if words[:1] != ["pr"] or words[1:2] not in (["create"], ["new"], ["edit"]):
        return None
    options, reader = dict(_options(words[2:], _GH)), _Reader(command, script, surroundings, ".")
    parts = [reader.word(options[name]) for name in ("title", "body") if name in options]
    if "body-file" in options:
        parts.append(reader.file(options["body-file"]))
    # An edit keeps the part that it does not name.
    is_whole = "title" in options and (len(parts) > 1 or words[1] != "edit")
    return _joined(parts, is_whole=is_whole and (len(parts) > 1 or not options.keys() & _GH_ADDS_TEXT))


def _joined(parts: Sequence[str], *, is_whole: bool) -> OutgoingMessage | None:
    text = "\n\n".join(part.strip("\n") for part in parts)
    return OutgoingMessage(text, is_whole and _UNKNOWN not in text) if parts else None


def _options(
    words: Sequence[str], letters: Mapping[str, str], others: Sequence[str] = (), attached: str = ""
) -> Iterator[tuple[str, str]]:
    """Each option by its long name if it takes a value, and that value."""
    rest = iter(words)
    for word in rest:
        if word == "--":
            return
        if word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            if not equals and (name in letters.values() or name in others):
                value = next(rest, "")
            yield name, value
        elif word.startswith("-"):
            for index, letter in enumerate(word[1:], 2):
                if letter in letters:
                    yield letters[letter], word[index:] or next(rest, "")
                if letter in letters or letter in attached:
                    break
                yield letter, ""


class _Reader(NamedTuple):
    """Each method marks the text that only the running shell could tell."""

    command: Command
    script: str
    surroundings: Surroundings
    folder: str

    def word(self, word: str) -> str:
        # What `xargs -I` and `find -exec` fill in.
        if word == "{}":
            return _UNKNOWN
        for source in sorted(self._expansions(), key=len, reverse=True):
            if source in word:
                value = self._value(source)
                word = word.replace(source, _UNKNOWN if value is None else value)
        return self._less_expansions(word)

    def file(self, name: str) -> str:
        if name in ("-", "/dev/stdin"):
            return self._piped(self.command.stdin)
        path = name if self.folder == "." or name.startswith("/") else f"{self.folder}/{name}"
        return self._piped(self.surroundings.text_of(path, self.command))

    def _piped(self, text: str | None) -> str:
        """What `echo "$X"` prints is given with the variable still in it."""
        if text is None or any(f'{found[0]}"' in self.script for found in _VARIABLE.finditer(text)):
            return _UNKNOWN
        return self._less_expansions(text)

    def _less_expansions(self, text: str) -> str:
        if not _EXPANDING_HEREDOC.search(self.script):
            return text
        return "\n".join(_UNKNOWN if _EXPANSION.search(line) else line for line in text.split("\n"))

    def _value(self, source: str) -> str | None:
        if file := _CAT.fullmatch(source):
            return self.surroundings.text_of(file[1], self.command)
        variable = _VARIABLE.fullmatch(source)
        value = self.command.variables.get(variable[1] or variable[2]) if variable else None
        return None if value is None or re.search(r"\$[\w({]|^`", value) else value

    def _expansions(self) -> Iterator[str]:
        """As they are written. In a word, they could not be told from the same text in single quotes."""
        nodes: list[Node] = list(self.command.nodes[-1:])
        while nodes:
            node = nodes.pop()
            if node.type in _EXPANSIONS:
                yield (node.text or b"").decode(errors="replace").strip()
            else:
                nodes += node.named_children
