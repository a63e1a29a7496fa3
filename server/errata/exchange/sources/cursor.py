"""Cursor's `.cursor/rules` and the older `.cursorrules`."""

from collections.abc import Iterator
from pathlib import Path

from errata.exchange.page import Page
from errata.exchange.places import Origin
from errata.exchange.source import Found, Source
from errata.exchange.splitting import split
from errata.records.record import Record


def claims(file: Path, opening: str) -> bool:
    return file.name.lower().endswith((".mdc", ".cursorrules")) or "/.cursor/rules/" in file.as_posix()


def read(data: bytes, origin: Origin) -> Iterator[Found]:
    page = Page.of(data, ("description", "globs", "alwaysapply", "always_apply"))
    always = page.flag("alwaysapply", default=False) or page.flag("always_apply", default=False)
    # Cursor does not look at the globs of a rule that always applies.
    globs = () if always else page.items("globs", exact=True)
    paths = origin.within_folder(globs) if ".cursor" in origin.file.parts else globs
    pattern = Record(
        "rule",
        "",
        scope=origin.scope,
        project=origin.project,
        always=always and not paths,
        paths=paths,
        when=(page.text("description"),),
    )
    return split(page, pattern, origin.file.name)


SOURCE = Source(
    "cursor",
    (".mdc", ".md", ".cursorrules"),
    claims,
    read,
    lambda places: [
        places.root / ".cursor/rules",
        *places.in_project(r"\.cursor/rules"),
        places.root / ".cursorrules",
    ],
    loaded_by="Cursor",
)
