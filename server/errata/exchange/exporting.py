"""Records as the files of agents that have no Errata."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from errata.errors import ErrataError
from errata.exchange import block
from errata.exchange.importers import jsonl
from errata.memory import Memory
from errata.records.display import details, harmless, one_line
from errata.records.document import Unreadable, decode
from errata.records.header import quoted
from errata.records.masking import mask
from errata.records.record import FOLDERS, Record
from errata.store.listing import stays_inside
from errata.store.project import Project
from errata.store.writer import FileWrite, write_atomically

_VERDICTS = {"approve": " (approved)", "edit": " (edited)", "reject": " (rejected)"}
_MOST_GLOBS = 200
_OUR_STEM = re.compile(r"errata(?:-[a-z0-9-]*[0-9a-f]{8})?")


@dataclass(frozen=True)
class RulesFolder:
    path: str
    suffix: str
    header: Callable[[Sequence[str]], list[str]]


def _claude_header(globs: Sequence[str]) -> list[str]:
    return ["---", "paths:", *(f"  - {quoted(glob)}" for glob in globs), "---"] if globs else []


def _cursor_header(globs: Sequence[str]) -> list[str]:
    # Cursor cuts the line at each comma, also between braces, and takes no quotes.
    listed = ",".join(choice for glob in globs for choice in _expanded(glob))
    return [
        "---",
        "description:",
        f"globs: {listed}".rstrip(),
        f"alwaysApply: {str(not globs).lower()}",
        "---",
    ]


SHARED_FILES = {"claude-md": "CLAUDE.md", "agents-md": "AGENTS.md"}
RULES_FOLDERS = {
    "claude-rules": RulesFolder(".claude/rules", ".md", _claude_header),
    "cursor": RulesFolder(".cursor/rules", ".mdc", _cursor_header),
}


def chosen(memory: Memory, target: str, *, central: bool) -> list[Record]:
    """In an order that is the same in every clone."""
    snapshot, project = memory.snapshot(), memory.project
    records = snapshot.open if target != "jsonl" else snapshot.here if project.root else snapshot.all
    if project.root and not central:
        records = [record for record in records if not _is_central(record, project)]
    return sorted(records, key=lambda record: (not record.always, record.title.casefold(), record.id))


def json_lines(memory: Memory, records: Sequence[Record]) -> Iterator[str]:
    project, snapshot = memory.project, memory.snapshot()
    for record in records:
        file, central = Path(record.file), _is_central(record, project)
        name = "/".join(file.relative_to(project.settings.home if central else project.folder).parts[1:])
        place = "central" if central else "committed" if snapshot.is_committed(record) else "outside"
        yield jsonl.line_of(record, file.read_bytes(), name, place) + "\n"


def changes(memory: Memory, target: str, records: Sequence[Record], output: Path | None) -> list[FileWrite]:
    """What would bring the target up to date. Nothing is written."""
    project = memory.project
    if output is None and project.root is None:
        raise ErrataError("This folder is in no project. Run it in one, or say where with --output.")
    root = project.root or project.settings.start
    if target in RULES_FOLDERS:
        folder = RULES_FOLDERS[target]
        every = list(_in_folder(output or root / folder.path, folder, records, project))
    elif target in SHARED_FILES:
        file = output or root / SHARED_FILES[target]
        before = _contents(file, project)
        after = _with_block(file, before or b"", _page(records))
        every = [FileWrite(file, before, after)] if before or after else []
    else:
        assert output
        before = _contents(output, project)
        if before and not jsonl.claims(output, before[:100_000].decode(errors="replace")):
            raise ErrataError(f"{output} is not an earlier export. Remove it, or choose another file.")
        every = [FileWrite(output, before, "".join(json_lines(memory, records)).encode())]
    return [change for change in every if change.after != change.before]


def carry_out(every: Sequence[FileWrite]) -> None:
    for change in every:
        if change.after is None:
            change.path.unlink()
        else:
            write_atomically(change.path, change.after)


def _is_central(record: Record, project: Project) -> bool:
    in_own_folder = project.folder != project.settings.home and Path(record.file).is_relative_to(
        project.folder
    )
    return not in_own_folder


def _contents(file: Path, project: Project) -> bytes | None:
    root = project.root
    if root and file.is_relative_to(root):
        real = Path(os.path.realpath(file))
        if not stays_inside(file, root) or ".git" in real.relative_to(root).parts:
            raise ErrataError(
                f"A link on the way to {project.shown(file)} leads out of the work tree."
                " Remove the link, or give the real path with --output."
            )
    return file.read_bytes() if file.exists() else None


def _with_block(file: Path, data: bytes, content: Sequence[str]) -> bytes:
    try:
        return block.put(data, content)
    except Unreadable as error:
        raise ErrataError(f"{file}:{error.line}: {error}.") from None


def _in_folder(
    path: Path, folder: RulesFolder, records: Sequence[Record], project: Project
) -> Iterator[FileWrite]:
    """One file for the records that always apply, and one for each set of globs."""
    groups: dict[tuple[str, ...], list[Record]] = defaultdict(list)
    for record in records:
        groups[() if record.always else _plain_globs(record.paths)].append(record)
    wanted = {path / f"{_stem(globs)}{folder.suffix}": globs for globs in groups}
    for file, globs in wanted.items():
        before = _contents(file, project)
        if before and not _has_block(file, before):
            raise ErrataError(f"{project.shown(file)} was not written by Errata. Rename it.")
        header = "".join(f"{line}\n" for line in folder.header(globs)).encode()
        yield FileWrite(file, before, _with_block(file, before or header, _page(groups[globs])))
    for file in sorted(path.glob(f"errata*{folder.suffix}")):
        if file in wanted or not _OUR_STEM.fullmatch(file.stem) or file.is_symlink():
            continue
        if (before := _contents(file, project)) and _has_block(file, before):
            rest = _with_block(file, before, ())
            is_bare = re.fullmatch(r"(?s)\s*(?:---\s(?:(?!\n---).)*\n---)?\s*", decode(rest)[2])
            yield FileWrite(file, before, None if is_bare else rest)


def _has_block(file: Path, data: bytes) -> bool:
    return _with_block(file, data, ()) != data


def _stem(globs: Sequence[str]) -> str:
    if not globs:
        return "errata"
    words = re.findall(r"[a-z0-9]{1,16}", globs[0].lower())[:4]
    return "-".join(["errata", *words, hashlib.sha256("\n".join(globs).encode()).hexdigest()[:8]])


def _plain_globs(globs: Sequence[str]) -> tuple[str, ...]:
    """Without the habits of .gitignore. Exclusions are left to the text."""
    found = []
    for glob in globs:
        text = one_line(glob).replace("\\", "/").removeprefix("./")
        if text.startswith("!"):
            continue
        anchored = "/" in glob.rstrip("/") or text.startswith("**")
        start = (text if anchored else f"**/{text}").strip("/") or "**"
        # A dot tells nothing, as in `.github` or `v1.2`, except after a wildcard.
        may_be_folder = text.endswith("/") or not re.search(r"(?:\*\*|\*[^/]*\.[^/]+)$", start)
        found += [start] * (not text.endswith("/")) + [f"{start}/**"] * may_be_folder
    return tuple(sorted(set(found)))


def _expanded(glob: str) -> list[str]:
    done: list[str] = []
    waiting = [glob]
    while waiting and len(done) + len(waiting) < _MOST_GLOBS:
        if braces := re.search(r"\{([^{}]*)\}", text := waiting.pop(0)):
            waiting += (text[: braces.start()] + part + text[braces.end() :] for part in braces[1].split(","))
        else:
            done.append(text)
    return done + waiting


def _page(records: Sequence[Record]) -> list[str]:
    lines = []
    for kind, name in FOLDERS.items():
        if entries := [line for record in records if record.kind == kind for line in _entry(record)]:
            lines += ["", f"## {name.capitalize()}", "", *entries]
    return [*lines, ""] if lines else []


def _entry(record: Record) -> Iterator[str]:
    """All of it is inside one list item, which ends any fence or comment that its text opens."""
    globs = ", ".join(f"`{glob}`" for glob in record.paths)
    where = f" (for {globs})" if globs else ""
    yield f"- {one_line(mask(record.title + _VERDICTS.get(record.decision, '') + where))}"
    for heading, text in details(record):
        lines = harmless(mask(text)).strip("\n").split("\n")
        if heading:
            lines = [f"{heading}: {lines[0]}"] if len(lines) == 1 else [f"{heading}:", *lines]
        yield from (f"  {line}".rstrip() for line in lines)
