"""The simple commands that a Bash call would run. Nothing is executed, and no variable is expanded."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING

from errata.budget import Budget, OverBudget
from errata.shell import wrappers
from errata.shell.heredocs import HEREDOC, HERESTRING, Heredoc, lift
from errata.shell.state import ShellState

if TYPE_CHECKING:
    from tree_sitter import Language, Node

MAX_NESTING = 10
_CHUNK = 4096
_COMMANDS = ("command", "declaration_command", "unset_command")
_SUBSHELLS = ("subshell", "command_substitution", "process_substitution")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_MARKS = re.compile(f"[{HEREDOC}{HERESTRING}\0]")
_CAT_OF_HEREDOC = re.compile(rf"\$\(\s*cat\s*(?:-\s*)?<{HEREDOC}(\d+)\s*\)")


@dataclass(frozen=True)
class Output:
    file: str
    appends: bool


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    """Unquoted. Empty for a redirect on its own."""
    folder: str = ""
    """Where `cd` has led, from the folder in which the call began."""
    stdin: str | None = None
    outputs: tuple[Output, ...] = ()
    """The files that get what it prints."""
    logs: tuple[Output, ...] = ()
    """The files that get its errors."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """Those that the call has set so far."""

    @property
    def text(self) -> str:
        """What a `command` check is searched in. A flag inside a commit message is no flag."""
        words = (re.sub(r"\s(?=-)|^(?=-[^=\s]*\s)", "␣", word) for word in self.words)
        return re.sub(r"\r?\n", " ", " ".join(words))

    @property
    def printed(self) -> str | None:
        """What it writes to standard output, where that is plain from the call."""
        match self.words:
            case ("cat",) | ("cat", "-") | ("tee", *_):
                return self.stdin
            case (":" | "true",):
                return ""
            case ("echo", flag, *rest) if re.fullmatch("-[neE]+", flag):
                return (_unescaped if "e" in flag else str)(" ".join(rest)) + "\n"
            case ("echo", *rest):
                return " ".join(rest) + "\n"
            case ("printf", template, *values):
                return _formatted(_unescaped(template), values)
        return None


@dataclass(frozen=True)
class _Step:
    node: "Node"
    place: ShellState
    redirects: Sequence["Node"] = ()
    outputs: tuple[Output, ...] = ()
    piped_from: int = -1
    """The byte at which the command before the pipe ends."""


@dataclass
class _Script:
    budget: Budget
    depth: int
    heredocs: list[Heredoc] = field(default_factory=list)
    printed: dict[int, str | None] = field(default_factory=dict)

    def commands(self, script: str, folder: str, *, as_text: bool = False) -> Iterator[Command]:
        if self.depth > MAX_NESTING:
            raise OverBudget
        source = lift(_MARKS.sub("\ufffd", script), self.heredocs, self.budget, as_text=as_text)
        # A stack of our own, since a long `&&` chain is deeper than Python's.
        steps = [_Step(_parse(f'x="{source}"' if as_text else source, self.budget), ShellState(folder))]
        while steps:
            self.budget.spend()
            step = steps.pop()
            if (
                step.node.type in _COMMANDS
                or (step.redirects and step.node.type == "variable_assignment")
                or (step.node.type == "redirected_statement" and not step.node.child_by_field_name("body"))
            ):
                yield from self._simple(step, step.node.named_children)
            self._note_variable(step)
            steps += reversed(list(self._below(step)))
        for heredoc in self.heredocs:
            if heredoc.expands and ("$(" in heredoc.body or "`" in heredoc.body):
                yield from self._nested().commands(heredoc.body, folder, as_text=True)

    def _note_variable(self, step: _Step) -> None:
        node = step.node
        if node.type == "variable_assignment":
            name, _, value = self._word(node).partition("=")
            step.place.assign(name.removesuffix("+"), None if name.endswith("+") else value)
        elif node.type == "for_statement" and (variable := node.child_by_field_name("variable")):
            step.place.assign(_source(variable), None)

    def _nested(self) -> "_Script":
        return _Script(self.budget, self.depth + 1)

    def _below(self, step: _Step) -> Iterator[_Step]:
        node, children = step.node, step.node.named_children
        place = replace(step.place) if node.type in _SUBSHELLS else step.place
        if node.type == "redirected_statement" and (body := node.child_by_field_name("body")):
            redirects = [child for child in children if child != body]
            yield replace(step, node=body, redirects=[*redirects, *step.redirects])
            yield from (_Step(redirect, place) for redirect in redirects)
        elif node.type in ("list", "pipeline", "negated_command"):
            # The grammar hangs a redirect on the whole list, where the shell gives it to the last command.
            piped_from = step.piped_from
            for child in children:
                yield _Step(
                    child, place, step.redirects if child == children[-1] else (), step.outputs, piped_from
                )
                piped_from = child.end_byte if node.type == "pipeline" else -1
        elif node.type in _COMMANDS:
            # An assignment in front of a command does not outlast it.
            place = replace(place) if node.type == "command" else place
            yield from (_Step(child, place) for child in children if child.named_child_count)
        elif node.type != "command_substitution" or not _CAT_OF_HEREDOC.fullmatch(_source(node)):
            # Each command of a group adds to the group's file.
            files = self._redirected(Command(()), step.redirects).outputs
            outputs = (*step.outputs, *(Output(output.file, appends=True) for output in files))
            yield from (_Step(child, place, outputs=outputs) for child in children if child.named_child_count)

    def _simple(self, step: _Step, parts: Sequence["Node"]) -> Iterator[Command]:
        node = step.node
        ignored = (
            "file_redirect",
            "subshell",
            "comment",
            *(["variable_assignment"] if node.type == "command" else []),
        )
        words = [self._word(part) for part in parts if part.type not in ignored]
        if node.type in ("declaration_command", "unset_command"):
            words.insert(0, _source(node.children[0]))
        elif node.type != "command":
            words = []
        redirects = [*(part for part in parts if part.type == "file_redirect"), *step.redirects]
        command = Command(tuple(words), step.place.folder, self.printed.get(step.piped_from), step.outputs)
        command = self._redirected(command, redirects)
        command = replace(
            command, words=tuple(wrappers.unwrapped(command.words)), variables=step.place.variables
        )
        self.printed[max(part.end_byte for part in (node, *redirects))] = command.printed
        step.place.follow(command.words)
        yield from self._expanded(command)

    def _expanded(self, command: Command) -> Iterator[Command]:
        """The command, and those that it runs in turn."""
        words = command.words
        script = wrappers.script_of(words) if words else None
        yield command if script is None else replace(command, words=())
        if words and wrappers.runs_its_input(words):
            script = command.stdin
        if script:
            yield from self._nested().commands(script, command.folder)
        for inner in wrappers.run_by_find(words) if words and self.depth < MAX_NESTING else ():
            yield from self._nested()._expanded(Command(tuple(wrappers.unwrapped(inner)), command.folder))

    def _redirected(self, command: Command, redirects: Sequence["Node"]) -> Command:
        for redirect in redirects:
            # The grammar takes the words after a redirect for more of its files.
            file, *words = [self._word(n) for n in redirect.children_by_field_name("destination")] or [""]
            command = replace(command, words=(*command.words, *words))
            found = re.match(r"(\d*)(&?>[>|&]?)?", _source(redirect))
            descriptor, operator = found.groups("") if found else ("", "")
            if file.startswith(HERESTRING):
                command = replace(command, stdin=f"{file[1:]}\n")
            elif file.startswith(HEREDOC) and (heredoc := self._heredoc(file[1:])):
                command = replace(command, stdin=heredoc.text)
            elif operator and file and not (operator == ">&" and re.fullmatch(r"\d*-?", file)):
                output = Output(file, appends=operator.endswith(">>"))
                if descriptor in ("", "1"):
                    command = replace(command, outputs=(*command.outputs, output))
                else:
                    command = replace(command, logs=(*command.logs, output))
        return command

    def _heredoc(self, number: str) -> Heredoc | None:
        return (
            self.heredocs[int(number)]
            if number.isdecimal() and int(number[:9]) < len(self.heredocs)
            else None
        )

    def _word(self, node: "Node") -> str:
        text = _source(node)
        match node.type:
            case "word":
                return re.sub(r"(?s)\\(.)", r"\1", text)
            case "raw_string":
                return text[1:-1]
            case "ansi_c_string":
                return _unescaped(text[2:-1])
            case "string":
                return self._with_heredocs(re.sub(r'\\([$`"\\])', r"\1", text[1:-1]))
            case "concatenation" | "command_name" | "variable_assignment" | "translated_string":
                return "".join(map(self._word, node.children))
        return self._with_heredocs(text)

    def _with_heredocs(self, text: str) -> str:
        def body(found: re.Match[str]) -> str:
            heredoc = self._heredoc(found[1])
            return heredoc.text.rstrip("\n") if heredoc else found[0]

        return _CAT_OF_HEREDOC.sub(body, text)


def commands(script: str, budget: Budget) -> Iterator[Command]:
    """In the order in which they are written. Raises OverBudget on a script that is too large or too deep."""
    return _Script(budget, 0).commands(script, "")


def _parse(source: str, budget: Budget) -> "Node":
    from tree_sitter import Parser

    data = source.encode(errors="replace")

    # The parser cannot be interrupted, but it stops when its input does.
    def read(offset: int, point: object) -> bytes:
        return data[offset : offset + _CHUNK] if budget.left > 0 else b""

    tree = Parser(_bash()).parse(data if len(data) <= _CHUNK else read)
    budget.spend()
    return tree.root_node


@cache
def _bash() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def _source(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), text)


def _formatted(template: str, values: Sequence[str]) -> str:
    """printf uses its template again while there are values left."""
    first, *rest = re.split(r"%[sbd]", template)
    if not rest:
        return template
    padded = [*values, *[""] * (-len(values) % len(rest) if values else len(rest))]
    pieces = (first * (i % len(rest) == 0) + value + rest[i % len(rest)] for i, value in enumerate(padded))
    return "".join(pieces) if len(template) * len(padded) < 10_000_000 else template
