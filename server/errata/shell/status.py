"""What follows when a command fails: which later ones are skipped, and whether the call fails with it."""

import math
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from errata.shell.command import Command

if TYPE_CHECKING:
    from tree_sitter import Node

_SEQUENCES = ("program", "subshell", "compound_statement")
_GIVES_UP = re.compile(rb"(?s)(?:\{.*[;\s])?(?:exit(?: +(?:[1-9]\d*|\$\?))?|false)[;\s]*\}?")
_EXITS = re.compile(rb"exit +[1-9]\d*")
_ERREXIT = re.compile(rb"\bset +(?:-\S+ +)*([-+])(?:[a-z]*e|o +errexit)")
_PIPEFAIL = re.compile(rb"\bset +(?:-\S+ +)*([-+])[a-z]*o +pipefail")
# The rest of a script that ends with a status, at once or after keeping it in a variable.
_EXITS_WITH = re.compile(
    rb"""(?sx) [;\s]* (?: exit\ +"?(?P<now>\$\?|\$\{PIPESTATUS\[0\]\})
    | (?P<name>\w+)=(?P<kept>\$\?|\$\{PIPESTATUS\[0\]\}) (?:(?!\b(?P=name)=).)* [;\n]\s*
      exit\ +"?\$\{?(?P=name)\}? ) "? [;\s]*
    """
)


def fails_the_call(command: Command) -> bool:
    """If so, a call that succeeded shows that the command did."""
    return bool(command.nodes) and all(
        _reach(node) == math.inf or _is_passed_to_exit(node) for node in command.nodes
    )


def guards(earlier: Command, later: Command) -> bool:
    """Whether `later` runs only if `earlier` has succeeded, as behind `&&`."""
    for depth, (ours, theirs) in enumerate(zip(earlier.nodes, later.nodes, strict=False)):
        if ours != theirs:
            comes_out = all(_reach(inner) == math.inf for inner in earlier.nodes[depth + 1 :])
            return comes_out and ours.start_byte < theirs.start_byte < _reach(ours)
    return False


def leaves_its_status(command: Command, reader: Command, *, through_pipes: bool) -> bool:
    """Whether `$?` is 0 for the reader only if the command has succeeded; or else the first of PIPESTATUS."""
    if not (command.nodes and reader.nodes) or command.nodes[:-1] != reader.nodes[:-1]:
        return False
    node, statement = command.nodes[-1], _statement_before(reader.nodes[-1])
    if statement is None or not statement.start_byte <= node.start_byte < statement.end_byte:
        return False
    return through_pipes or _reach(node, within=statement) == math.inf


def is_backgrounded(command: Command) -> bool:
    return any(_is_before_ampersand(part) for node in command.nodes for part, _ in _upward(node))


def _reach(node: "Node", within: "Node | None" = None) -> float:
    """The byte of its script up to which nothing runs if it fails; infinite if the script then fails too."""
    reach, is_tested, heads_a_list = 0, False, False
    for part, whole in _upward(node):
        if part == within:
            break
        is_last = part == _statements(whole)[-1]
        if _is_before_ampersand(part):
            return reach
        match whole.type:
            case "redirected_statement":
                continue
            case "list" if whole.children[1].type == "||":
                if is_last or not _GIVES_UP.fullmatch(whole.children[-1].text or b""):
                    return reach
                if b"exit" in (whole.children[-1].text or b""):
                    return math.inf
            case "list":
                if not is_last:
                    reach, is_tested, heads_a_list = whole.end_byte, True, True
            case "pipeline":
                # The grammar reads `a && b 2>&1 | c` as `(a && b 2>&1) | c`.
                if not (is_last or heads_a_list or _is_set(_PIPEFAIL, part)):
                    return reach
            case "negated_command":
                return math.inf if _exits_then(whole) else reach
            case "do_group" | "for_statement":
                if is_tested or not _is_set(_ERREXIT, part):
                    return reach
            case "if_statement":
                return _end_of_then(whole) if _is_before(part, "then") else reach
            case kind if kind in _SEQUENCES:
                if not is_last:
                    if is_tested or not _is_set(_ERREXIT, part):
                        return reach
                    reach = whole.end_byte
                heads_a_list = False
            case _:
                return reach
    return math.inf


def _is_passed_to_exit(node: "Node") -> bool:
    """As in `lint > log; rc=$?; tail log; exit $rc`."""
    *_, (statement, script) = _upward(node)
    found = _EXITS_WITH.fullmatch(script.text or b"", statement.end_byte - script.start_byte)
    if not found:
        return False
    if (found["now"] or found["kept"]) == b"$?":
        return _reach(node, within=statement) == math.inf
    return any(_starts(whole, node) and whole.end_byte == statement.end_byte for _, whole in _upward(node))


def _starts(pipeline: "Node", node: "Node") -> bool:
    return pipeline.type == "pipeline" and _reach(node, within=pipeline.children[0]) == math.inf


def _upward(node: "Node") -> Iterator[tuple["Node", "Node"]]:
    """The node and each one above it, with its parent."""
    while (parent := node.parent) is not None:
        yield node, parent
        node = parent


def _statements(node: "Node") -> list["Node"]:
    return [child for child in node.named_children if child.type != "comment"]


def _statement_before(node: "Node") -> "Node | None":
    """The one that has just ended when this command starts."""
    for part, whole in _upward(node):
        if whole.type in _SEQUENCES:
            return part.prev_named_sibling
        if part.start_byte != whole.start_byte:
            break
    return None


def _exits_then(condition: "Node") -> bool:
    """As in `if ! lint; then exit 1; fi`."""
    statement = condition.parent
    if statement is None or statement.type != "if_statement" or not _is_before(condition, "then"):
        return False
    *_, last = (part for part in _statements(statement) if part.end_byte <= _end_of_then(statement))
    return bool(_EXITS.fullmatch(last.text or b""))


def _is_before_ampersand(node: "Node") -> bool:
    return node.next_sibling is not None and node.next_sibling.type == "&"


def _is_before(node: "Node", keyword: str) -> bool:
    after = node.next_sibling
    if after is not None and after.type == ";":
        after = after.next_sibling
    return after is not None and after.type == keyword


def _end_of_then(statement: "Node") -> int:
    ends = (child for child in statement.children if child.type in ("elif_clause", "else_clause", "fi"))
    return next(ends, statement).start_byte


def _is_set(option: re.Pattern[bytes], node: "Node") -> bool:
    """Whether the script has turned the option on by the time that it reaches the node."""
    *_, (_, script) = _upward(node)
    signs = option.findall((script.text or b"")[: node.start_byte - script.start_byte])
    return signs[-1:] == [b"-"]
