"""Globs as .gitignore reads them, with braces."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

MAX_LENGTH = 1000
# Matching backtracks, so each further `*` multiplies the time that a miss can take.
MAX_WILDCARDS = 7


def matches(globs: Sequence[str], path: str) -> bool:
    """`path` is relative to the project root, with forward slashes."""
    return narrowness(globs, path) is not None


def narrowness(globs: Sequence[str], path: str) -> int | None:
    """None if the globs leave the path out; else how much of it the narrowest one spells out."""
    path = unicodedata.normalize("NFC", path)
    wanted = [glob for glob in globs if not glob.startswith("!")] or (["**"] if globs else [])
    hits = [glob for glob in wanted if _compiled(glob).match(path)]
    if not hits or any(_compiled(glob[1:]).match(path) for glob in globs if glob.startswith("!")):
        return None
    return max(len(re.sub(r"\{[^{}]*\}|[*?/]", "", glob)) for glob in hits)


@lru_cache(maxsize=16384)
def _compiled(glob: str) -> re.Pattern[str]:
    # Imported late: most commands match no glob.
    from wcmatch import glob as wcglob

    text = re.sub(r"\\\[([^\\/]*)\\\]", r"[\1]", unicodedata.normalize("NFC", glob.strip()))
    text = re.sub(r"^\.(?:/|$)", "/", text.replace("\\", "/"))
    text = "**" if text == "/" else text
    anchored = "/" in text.rstrip("/")
    prefix = "" if anchored else "**/"
    # What a name matches may be a folder, and then all that is in it is meant.
    endings = ["/**"] if text.endswith("/") else [""] if text.endswith(("/*", "**")) else ["", "/**"]
    text = re.sub(r"(?:\*\*/)+", "**/", text.strip("/"))
    literal = re.compile(re.escape(text) + r"\Z")
    if not 0 < len(text) <= MAX_LENGTH or _wildcards(text) > MAX_WILDCARDS:
        return literal
    # Brackets are a set of characters, or a folder's real name as in `app/[id]/`.
    spellings = {text, text.replace("[", r"\[").replace("]", r"\]")}
    flags = wcglob.GLOBSTAR | wcglob.BRACE | wcglob.DOTGLOB | wcglob.FORCEUNIX
    try:
        patterns, _ = wcglob.translate(
            [prefix + spelling + ending for spelling in spellings for ending in endings], flags=flags
        )
        return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))
    except Exception:
        # Too many braces or a broken set: the glob can still name one path.
        return literal


def _wildcards(glob: str) -> int:
    """The most that any one choice among its braces has."""
    glob, braces = re.sub(r"\*+", "*", glob), 1
    while braces:
        glob, braces = re.subn(
            r"\{([^{}]*)\}", lambda found: "*" * max(part.count("*") for part in found[1].split(",")), glob
        )
    return glob.count("*")
