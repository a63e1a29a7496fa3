"""Ready-made rules with checks. Each is a record's file in this folder, named as users ask for it."""

from dataclasses import replace
from pathlib import Path

from errata.errors import ErrataError
from errata.records.display import excerpt
from errata.records.reading import parse
from errata.records.record import Record

LIST = "list"
"""In place of a recipe's name, it asks for all the names."""

_FOLDER = Path(__file__).parent


def files() -> dict[str, Path]:
    return {file.stem: file for file in sorted(_FOLDER.glob("*.md"))}


def named(name: str) -> Record:
    file = files().get(name.strip().lower())
    if file is None:
        raise ErrataError(f"There is no recipe `{excerpt(name, 60)}`. The recipes are {', '.join(files())}.")
    return parse(file.read_bytes(), "rule", str(file)).record


def every() -> list[Record]:
    """The id of each is its name."""
    return [named(name) for name in files()]


def filled_in(given: Record, name: str) -> Record:
    """The rule, with the recipe's checks before its own, and the recipe's words wherever it has none."""
    recipe = named(name)
    return replace(
        given,
        title=given.title or recipe.title,
        why=given.why or recipe.why,
        what_is_right=given.what_is_right or recipe.what_is_right,
        paths=given.paths or recipe.paths,
        checks=(*recipe.checks, *given.checks),
    )
