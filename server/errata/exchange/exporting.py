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
from errata.exchange.bullets import bullets
from errata.exchange.importer import MEGABYTE
from errata.exchange.importers import jsonl
from errata.records.display import one_line
from errata.records.document import Unreadable, decode
from errata.records.layout import header_lines
from errata.records.record import Record
from errata.store.catalog import Catalog
from errata.store.listing import stays_inside
from errata.store.project import Project
from errata.store.provenance import Provenance
from errata.store.writer import FileWrite, Writer

_MOST_GLOBS = 200
_LARGEST_MARKDOWN = 16 * MEGABYTE
_OUR_STEM = re.compile(r"errata(?:-[a-z0-9-]*[0-9a-f]{8})?")
_ONLY_A_HEADER = re.compile(r"(?s)\s*(?:---\s(?:(?!\n---).)*\n---)?\s*")
_BRACES = re.compile(r"\{([^{}]*)\}")
# A dot tells nothing, as in `.github` or `v1.2`, except after a wildcard.
_NO_FOLDER = re.compile(r"(?:\*\*|\*[^/]*\.[^/]+)$")


@dataclass(frozen=True)
class RulesFolder:
    path: str
    suffix: str
    header: Callable[[Sequence[str]], list[str]]
    loaded_beside: tuple[str, ...]
    """The instruction files that its client loads as well."""


def _claude_header(globs: Sequence[str]) -> list[str]:
    if not globs:
        return []
    # We take `[id]` for a set of letters or for a folder's name, and the client only for a set.
    literal = [re.sub(r"[\[\]]", r"\\\g<0>", glob) for glob in globs if "[" in glob]
    return ["---", *header_lines({"paths": [*globs, *literal]}), "---"]


def _cursor_header(globs: Sequence[str]) -> list[str]:
    if not globs:
        return ["---", "description:", "globs:", "alwaysApply: true", "---"]
    # Cursor cuts the line at each comma, also between braces, and takes no quotes.
    listed = ",".join(choice for glob in globs for choice in _expanded(glob))
    return ["---", "description:", f"globs: {listed}", "alwaysApply: false", "---"]


SHARED_FILES = {"claude-md": "CLAUDE.md", "agents-md": "AGENTS.md"}
RULES_FOLDERS = {
    "claude-rules": RulesFolder(".claude/rules", ".md", _claude_header, ("CLAUDE.md",)),
    "cursor": RulesFolder(".cursor/rules", ".mdc", _cursor_header, ("AGENTS.md", ".cursorrules")),
}


def chosen(catalog: Catalog, target: str, *, central: bool) -> list[Record]:
    """The same records in the same order in every clone, whatever its user has muted or keeps private."""
    project = catalog.project
    records = []
    for record in catalog.all if target == "jsonl" and not project.root else catalog.here:
        folder = catalog.folder_of(record)
        is_wanted = folder.path == project.folder or (central and folder.tier == "global")
        if is_wanted and record.scope != "private" and (target == "jsonl" or record.status == "open"):
            records.append(record)
    return sorted(records, key=lambda record: (not record.always, record.title.casefold(), record.id))


def destination(project: Project, target: str, output: Path | None) -> Path:
    """The file or the folder that is written."""
    if output:
        return Path(os.path.abspath(output))
    if project.root is None:
        raise ErrataError("This folder is in no project. Run it in one, or say where with --output.")
    if target in RULES_FOLDERS:
        return project.root / RULES_FOLDERS[target].path
    return project.root / SHARED_FILES[target]


def not_yet_said(project: Project, target: str, path: Path, records: Sequence[Record]) -> list[Record]:
    """Without the records that were imported from what the client loads anyway."""
    name = project.relative(path)
    if target == "jsonl" or name is None:
        return list(records)
    loaded: tuple[str, ...] = (name,)
    if target in RULES_FOLDERS:
        loaded = (f"{name}/**", *RULES_FOLDERS[target].loaded_beside)
    provenance = Provenance(project, loaded)
    return [record for record in records if not provenance.already_told(record)]


def json_lines(catalog: Catalog, records: Sequence[Record]) -> Iterator[str]:
    for record in records:
        file, folder = Path(record.file), catalog.folder_of(record)
        name = "/".join(file.relative_to(folder.path).parts[1:])
        if folder.tier == "global":
            place = "central"
        elif folder.is_cloned:
            place = "committed"
        else:
            place = "outside"
        yield jsonl.line_of(record, file.read_bytes(), name, place) + "\n"


def changes(catalog: Catalog, target: str, path: Path, records: Sequence[Record]) -> list[FileWrite]:
    """What would bring the target up to date. Nothing is written."""
    project = catalog.project
    if target in RULES_FOLDERS:
        writes = list(_in_folder(path, RULES_FOLDERS[target], records, project))
    elif target in SHARED_FILES:
        before = _contents(path, project)
        after = _with_records(path, before or b"", records)
        writes = [FileWrite(path, before, after)] if before or after else []
    else:
        before = _contents(path, project, jsonl.IMPORTER.largest_file)
        if before and not jsonl.claims(path, decode(before[:MEGABYTE], "replace").text):
            raise ErrataError(f"{path} is not an earlier export. Remove it, or choose another file.")
        writes = [FileWrite(path, before, "".join(json_lines(catalog, records)).encode())]
    return [write for write in writes if write.after != write.before]


def carry_out(project: Project, path: Path, writes: Sequence[FileWrite]) -> None:
    writer = Writer(project.settings.state, spare_state=project.git_dir and project.repository)
    real = Path(os.path.realpath(path))
    writer.remove_leftovers(real if real.is_dir() else real.parent)
    if writes:
        writer.apply(writes)


def _contents(file: Path, project: Project, largest: int = _LARGEST_MARKDOWN) -> bytes | None:
    root = project.root
    if root and file.is_relative_to(root):
        real = Path(os.path.realpath(file))
        if not stays_inside(file, root) or ".git" in real.relative_to(root).parts:
            raise ErrataError(
                f"A link on the way to {project.shown(file)} leads out of the work tree."
                " Remove the link, or give the real path with --output."
            )
    if not file.exists():
        return None
    if file.stat().st_size > largest:
        raise ErrataError(
            f"{project.shown(file)} is larger than {largest // MEGABYTE} MB. Choose another with --output."
        )
    return file.read_bytes()


def _with_records(file: Path, data: bytes, records: Sequence[Record]) -> bytes:
    content = bullets(records)
    try:
        plain = block.put(data, content)
        # A block that is up to date stays as it is, also without the two comments.
        if plain == data or not content:
            return plain
        return block.put(data, ["<!-- prettier-ignore-start -->", *content, "<!-- prettier-ignore-end -->"])
    except Unreadable as error:
        raise ErrataError(f"{file}:{error.line}: {error}.") from None


def _has_block(file: Path, data: bytes) -> bool:
    return _with_records(file, data, ()) != data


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
        yield FileWrite(file, before, _with_records(file, before or header, groups[globs]))

    for file in sorted(path.glob(f"errata*{folder.suffix}")):
        if file in wanted or not _OUR_STEM.fullmatch(file.stem) or file.is_symlink():
            continue
        before = _contents(file, project)
        if before and _has_block(file, before):
            rest = _with_records(file, before, ())
            yield FileWrite(file, before, None if _ONLY_A_HEADER.fullmatch(decode(rest).text) else rest)


def _stem(globs: Sequence[str]) -> str:
    if not globs:
        return "errata"
    words = re.findall(r"[a-z0-9]{1,16}", globs[0].lower())[:4]
    # Files from before brackets were escaped in the header get a new name, and so a new header.
    key = "\n".join(globs).replace("[", "[[")
    return "-".join(["errata", *words, hashlib.sha256(key.encode()).hexdigest()[:8]])


def _plain_globs(globs: Sequence[str]) -> tuple[str, ...]:
    """Without the habits of .gitignore. Exclusions are left to the text."""
    found = set()
    for glob in globs:
        text = re.sub(r"\\([\[\]])", r"\1", one_line(glob)).replace("\\", "/").removeprefix("./")
        if text.startswith("!"):
            continue
        is_anchored = "/" in glob.rstrip("/") or text.startswith("**")
        start = text.strip("/") if is_anchored else f"**/{text}".strip("/")
        start = start or "**"
        if not text.endswith("/"):
            found.add(start)
        if text.endswith("/") or not _NO_FOLDER.search(start):
            found.add(f"{start}/**")
    return tuple(sorted(found))


def _expanded(glob: str) -> list[str]:
    """The globs that its braces stand for."""
    done: list[str] = []
    waiting = [glob]
    while waiting and len(done) + len(waiting) < _MOST_GLOBS:
        text = waiting.pop(0)
        if braces := _BRACES.search(text):
            waiting += (text[: braces.start()] + part + text[braces.end() :] for part in braces[1].split(","))
        else:
            done.append(text)
    return done + waiting
