"""Whether a call would change, supersede or remove a rule that has checks. That is for the user to allow."""

import fnmatch
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from errata.checks.calls import Call
from errata.errors import ErrataError
from errata.records.record import Record
from errata.shell.parser import Command
from errata.snapshot import Snapshot
from errata.store.project import Project
from errata.store.trash import Trash
from errata.tools.arguments import Object, Objects, Texts, converted

_REMOVERS = ("rm", "unlink", "rmdir", "trash", "shred", "truncate", "chmod", "del", "Remove-Item")
_MOVERS, _COPIERS = ("mv", "Move-Item", "Rename-Item"), ("cp", "ln", "install", "rsync")
_GIT = re.compile(r"git (?:-\S+ (?:\S+ )?)??(rm|mv|restore|checkout) ")
_ERRATA = re.compile(r"(?:(?:uvx?|pipx|poetry|py|python[\d.]*) (?:.* )?)?errata(?:-mcp)? (\w+)(.*)")
_CHANGING = ("forget", "edit", "restore", "add")


def by_tool(snapshot: Snapshot, trash: Trash, tool: str, sent: Object) -> list[Record]:
    changes = converted(sent.get("changes"), Object)
    named = [
        sent.get("id") if tool in ("revise", "forget") else None,
        sent.get("supersedes"),
        *(grouping.get("ids") for grouping in converted(sent.get("patterns"), Objects) or ()),
        changes.get("supersedes") if isinstance(changes, dict) else None,
    ]
    restored = (
        _on_restoring(snapshot, trash, str(sent.get("id"))) if tool == "revise" and sent.get("status") else []
    )
    return _among(snapshot, [id for ids in named for id in converted(ids, Texts) or ()]) + restored


def by_call(project: Project, snapshot: Snapshot, trash: Trash, call: Call) -> list[Record]:
    files = snapshot.rulebook.by_real_path
    touched = [files[file] for file in call.writes if file in files]
    for file, change in call.writes.items():
        if project.is_record(file) and re.search(r"(?im)^\W*supersedes\b", change.after or ""):
            words = re.findall(r"[^\s,;:\[\]'\"|]+", "\n".join(block.text for block in change.added))
            touched += _among(snapshot, words[:500], prefix=False)
    for command in call.commands:
        if found := _ERRATA.match(command.text[:2000]):
            touched += _by_errata(snapshot, trash, found[1], found[2])
        for target, with_contents in _targets(command):
            # Most paths are ruled out by one comparison.
            if (path := call.locate(target, command)) and (start := re.split(r"[*?[{]", path)[0]):
                touched += (
                    rule
                    for file, rule in files.items()
                    if file.startswith(start) and _reaches(path, file, with_contents)
                )
    return list({rule.file: rule for rule in touched}.values())


def _by_errata(snapshot: Snapshot, trash: Trash, name: str, rest: str) -> list[Record]:
    # `errata hook` takes any event, such as the prompt that only the user may type.
    if name == "hook" or (name in _CHANGING and name != "add" and "$" in rest):
        return snapshot.rulebook.rules
    if name == "add":
        return _among(snapshot, re.findall(r"--supersedes[ =](\S+)", rest))
    restored = [
        rule
        for word in rest.split()[:20] * (name == "restore")
        for rule in _on_restoring(snapshot, trash, word)
    ]
    return _among(snapshot, rest.split()) + restored if name in _CHANGING else []


def _on_restoring(snapshot: Snapshot, trash: Trash, id: str) -> list[Record]:
    """The rules that a record in the trash would supersede again."""
    try:
        return _among(snapshot, trash.find(id).record().supersedes, prefix=False)
    except ErrataError:
        return []


def _targets(command: Command) -> Iterator[tuple[str, bool]]:
    """The paths that the command takes away or overwrites, and whether a folder's contents go too."""
    name, *arguments = command.words or ("",)
    if git := _GIT.match(command.text[:500]):
        arguments = arguments[arguments.index(git[1]) + 1 :] if git[1] in arguments else []
        name = git[1] if git[1] in ("rm", "mv") else "cp" if "--staged" not in arguments else ""
    operands = [word for word in arguments[:200] if not word.startswith("-")]
    if name in _REMOVERS:
        yield from ((word, name != "chmod") for word in operands)
    elif name in _MOVERS:
        yield from ((word, index < len(operands) - 1) for index, word in enumerate(operands))
    elif name in _COPIERS and operands:
        yield operands[-1], False
    elif name == "find" and {"-delete", "rm", "mv"} & {*arguments} and operands and ".errata" in command.text:
        yield operands[0], True


def _reaches(pattern: str, file: str, with_contents: bool) -> bool:
    """As in the shell, a wildcard stays within one name and passes over hidden ones."""
    wanted, parts = Path(pattern).parts, Path(file).parts
    if len(wanted) > len(parts) or (len(wanted) < len(parts) and not with_contents):
        return False
    return all(map(_fits, wanted, parts))


def _fits(glob: str, name: str) -> bool:
    visible = glob.startswith(".") or not name.startswith(".")
    return glob == name or (visible and fnmatch.fnmatch(name, re.sub(r"\{[^{}]*\}", "*", glob)))


def _among(snapshot: Snapshot, names: Sequence[str], *, prefix: bool = True) -> list[Record]:
    files = set()
    for name in names:
        files |= {record.file for record in snapshot.find(name)}
        try:
            files.add(snapshot.get(name, prefix=prefix).file)
        except ErrataError:
            continue
    return [rule for rule in snapshot.rulebook.rules if rule.file in files]
