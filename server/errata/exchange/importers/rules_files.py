"""The rules files of Claude Code, Cursor, Copilot, Cline and Windsurf, which may name paths."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from errata.exchange.importer import Found, Importer
from errata.exchange.importers import notes
from errata.exchange.page import Page
from errata.exchange.splitting import split
from errata.exchange.tool_folders import Origin, ToolFolders

_EVERYWHERE = (("**",), ("**/*",), ("*",))


def _rules(page: Page, origin: Origin, globs: tuple[str, ...], *, always: bool = False) -> Iterator[Found]:
    # Only a tool's own folder or file says which part of the project it is for.
    is_placed = origin.is_in_tools_folder or origin.file.name in (".cursorrules", ".windsurfrules")
    paths = origin.within_folder(globs) if is_placed else globs
    pattern = replace(
        origin.blank(), always=always and not paths, paths=paths, when=(page.text("description"),)
    )
    return split(page, pattern, origin.file.name)


def _read_paths(data: bytes, origin: Origin) -> Iterator[Found]:
    page = Page.of(data, ("paths", "globs"))
    return _rules(page, origin, page.items("paths", exact=True) or page.items("globs", exact=True))


def _read_cline(data: bytes, origin: Origin) -> Iterator[Found]:
    # A workflow is run on request, from start to end. None of its lines is a rule.
    if _is_in(origin.file, ".clinerules/workflows"):
        return notes.read(data, origin)
    return _read_paths(data, origin)


def _read_cursor(data: bytes, origin: Origin) -> Iterator[Found]:
    page = Page.of(data, ("description", "globs", "alwaysapply", "always_apply"))
    # Cursor does not look at the globs of a rule that always applies.
    if page.flag("alwaysapply", default=False) or page.flag("always_apply", default=False):
        return _rules(page, origin, (), always=True)
    return _rules(page, origin, page.items("globs", exact=True))


def _read_copilot(data: bytes, origin: Origin) -> Iterator[Found]:
    page = Page.of(data, ("description", "applyto"))
    globs = page.items("applyto", exact=True)
    return _rules(page, origin, () if globs in _EVERYWHERE else globs)


def _read_windsurf(data: bytes, origin: Origin) -> Iterator[Found]:
    page = Page.of(data, ("trigger", "description", "globs"))
    if page.word("trigger").lower() == "always_on":
        return _rules(page, origin, (), always=True)
    return _rules(page, origin, page.items("globs", exact=True))


def _is_in(file: Path, folder: str) -> bool:
    """Also if that is the name of the file itself, as `.clinerules` may be."""
    return f"/{folder}/" in f"{file.as_posix()}/"


def _at_any_depth(folders: ToolFolders, name: str) -> list[Path]:
    """The root's is listed even if git ignores it."""
    return [folders.root / name, *folders.in_project(name.replace(".", r"\."))]


CLAUDE_CODE = Importer(
    "claude-rules",
    (".md",),
    lambda file, opening: _is_in(file, ".claude/rules"),
    _read_paths,
    lambda folders: [*_at_any_depth(folders, ".claude/rules"), folders.claude / "rules"],
    loaded_by="Claude Code",
    sets_source=True,
)
CURSOR = Importer(
    "cursor",
    (".mdc", ".md", ".cursorrules"),
    lambda file, opening: (
        file.name.lower().endswith((".mdc", ".cursorrules")) or _is_in(file, ".cursor/rules")
    ),
    _read_cursor,
    lambda folders: [*_at_any_depth(folders, ".cursor/rules"), folders.root / ".cursorrules"],
    loaded_by="Cursor",
    sets_source=True,
)
COPILOT = Importer(
    "copilot",
    (".md",),
    lambda file, opening: file.name.lower().endswith((".instructions.md", "copilot-instructions.md")),
    _read_copilot,
    lambda folders: [folders.root / ".github/copilot-instructions.md", folders.root / ".github/instructions"],
    loaded_by="Copilot",
    sets_source=True,
)
CLINE = Importer(
    "cline",
    (".md", ".txt", ".clinerules"),
    lambda file, opening: _is_in(file, ".clinerules"),
    _read_cline,
    lambda folders: [folders.root / ".clinerules"],
    loaded_by="Cline",
    sets_source=True,
)
WINDSURF = Importer(
    "windsurf",
    (".md", ".windsurfrules"),
    lambda file, opening: file.name == ".windsurfrules" or _is_in(file, ".windsurf/rules"),
    _read_windsurf,
    lambda folders: [*_at_any_depth(folders, ".windsurf/rules"), folders.root / ".windsurfrules"],
    loaded_by="Windsurf",
    sets_source=True,
)
