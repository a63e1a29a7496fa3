"""The simple commands that a Bash call would run. Nothing is executed, and no variable is expanded."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING

from errata.budget import Budget, OverBudget
from errata.shell import wrappers
from errata.shell.command import Command, Output, unescaped
from errata.shell.heredocs import HEREDOC, HERESTRING, Heredoc, lift
from errata.shell.state import ShellState

if TYPE_CHECKING:
    from tree_sitter import Language, Node

__all__ = ["Command", "commands"]

MAX_NESTING = 10
_CHUNK = 4096
_COMMANDS = ("command", "declaration_command", "unset_command")
_NO_WORDS = ("file_redirect", "subshell", "comment")
_SUBSHELLS = ("subshell", "command_substitution", "process_substitution")
_REDIRECT = re.compile(r"(\d*)(&?>[>|&]?)")
_DESCRIPTOR = re.compile(r"\d*-?")
_MARKS = re.compile(f"[{HEREDOC}{HERESTRING}\0]")
_CAT_OF_HEREDOC = re.compile(rf"\$\(\s*cat\s*(?:-\s*)?<{HEREDOC}(\d+)\s*\)")


@dataclass(frozen=True)
class _Step:
    """A node that is still to be read, with what it inherits from those above it."""

    node: "Node"
    place: ShellState
    redirects: Sequence["Node"] = ()
    outputs: tuple[Output, ...] = ()
    piped_from: int = -1
    """The byte at which the command before the pipe ends."""

    @property
    def is_simple_command(self) -> bool:
        """A redirect counts also when it has no command, since it still writes its file."""
        if self.node.type == "variable_assignment":
            return bool(self.redirects)
        if self.node.type == "redirected_statement":
            return not self.node.child_by_field_name("body")
        return self.node.type in _COMMANDS


@dataclass
class _Script:
    """The reading of one script. One that is given to `sh -c` or `eval` has its own."""

    budget: Budget
    depth: int
    callers: tuple["Node", ...] = ()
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
            if step.is_simple_command:
                yield from self._simple(step)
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

    def _nested(self, callers: tuple["Node", ...] = ()) -> "_Script":
        return _Script(self.budget, self.depth + 1, callers)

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
                inherited = step.redirects if child == children[-1] else ()
                yield _Step(child, place, inherited, step.outputs, piped_from)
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

    def _simple(self, step: _Step) -> Iterator[Command]:
        node = step.node
        redirects = [*(part for part in node.named_children if part.type == "file_redirect"), *step.redirects]
        command = Command(
            self._words(node), step.place.folder, self.printed.get(step.piped_from), step.outputs
        )
        command = self._redirected(command, redirects)
        command = replace(
            command,
            words=tuple(wrappers.unwrapped(command.words)),
            variables=step.place.variables,
            nodes=(*self.callers, node),
        )
        self.printed[max(part.end_byte for part in (node, *redirects))] = command.printed
        step.place.follow(command.words)
        yield from self._expanded(command)

    def _words(self, node: "Node") -> tuple[str, ...]:
        parts = [part for part in node.named_children if part.type not in _NO_WORDS]
        if node.type == "command":
            return tuple(self._word(part) for part in parts if part.type != "variable_assignment")
        if node.type in _COMMANDS:
            # `export` and `unset` are keywords to the grammar.
            return (_source(node.children[0]), *map(self._word, parts))
        return ()

    def _expanded(self, command: Command) -> Iterator[Command]:
        """The command, and those that it runs in turn."""
        script = wrappers.script_of(command.words)
        yield command if script is None else replace(command, words=())
        if wrappers.runs_its_input(command.words):
            script = command.stdin
        if script:
            yield from self._nested(command.nodes).commands(script, command.folder)
        if self.depth < MAX_NESTING:
            for words in wrappers.run_by_find(command.words):
                yield from self._nested()._expanded(Command(tuple(wrappers.unwrapped(words)), command.folder))

    def _redirected(self, command: Command, redirects: Sequence["Node"]) -> Command:
        for redirect in redirects:
            # The grammar takes the words after a redirect for more of its files.
            file, *words = [self._word(n) for n in redirect.children_by_field_name("destination")] or [""]
            command = replace(command, words=(*command.words, *words))
            if file.startswith(HERESTRING):
                command = replace(command, stdin=f"{file[1:]}\n")
            elif file.startswith(HEREDOC) and (heredoc := self._heredoc(file[1:])):
                command = replace(command, stdin=heredoc.text)
            elif file and (found := _REDIRECT.match(_source(redirect))):
                descriptor, operator = found.groups()
                if operator == ">&" and _DESCRIPTOR.fullmatch(file):
                    continue
                output = Output(file, appends=operator.endswith(">>"))
                if descriptor in ("", "1"):
                    command = replace(command, outputs=(*command.outputs, output))
                else:
                    command = replace(command, logs=(*command.logs, output))
        return command

    def _heredoc(self, number: str) -> Heredoc | None:
        if number.isdecimal() and int(number[:9]) < len(self.heredocs):
            return self.heredocs[int(number)]
        return None

    def _word(self, node: "Node") -> str:
        text = _source(node)
        match node.type:
            case "word":
                return re.sub(r"(?s)\\(.)", r"\1", text)
            case "raw_string":
                return text[1:-1]
            case "ansi_c_string":
                return unescaped(text[2:-1])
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
