"""Claude Code's `.claude/rules`: instruction files that may be limited to some paths."""

from collections.abc import Iterator

from errata.exchange.page import Page
from errata.exchange.places import Origin
from errata.exchange.source import Found, Source
from errata.exchange.splitting import split
from errata.records.record import Record


def read(data: bytes, origin: Origin) -> Iterator[Found]:
    page = Page.of(data, ("paths", "globs"))
    globs = page.items("paths", exact=True) or page.items("globs", exact=True)
    paths = origin.within_folder(globs) if ".claude" in origin.file.parts else globs
    return split(
        page, Record("rule", "", scope=origin.scope, project=origin.project, paths=paths), origin.file.name
    )


SOURCE = Source(
    "claude-rules",
    (".md",),
    lambda file, opening: "/.claude/rules/" in file.as_posix(),
    read,
    lambda places: [
        places.root / ".claude/rules",
        *places.in_project(r"\.claude/rules"),
        places.claude / "rules",
    ],
    loaded_by="Claude Code",
)
