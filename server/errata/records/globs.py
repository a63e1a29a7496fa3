"""Globs as .gitignore reads them, with braces."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

MAX_LENGTH = 1000
# Matching backtracks, so each further `*` multiplies the time that a miss can take.
MAX_WILDCARDS = 7
MAX_CHOICES = 250
_ALWAYS_QUICK = 3
_SECONDS = 0.05
_WORD = re.compile(r"[^\W_]+")
_WHOLE_WORD = re.compile(r"(?<![^\W_]|\*)[^\W_]++(?!\*)")
_VARIABLE = re.compile(r"[{\[].*[}\]]|\?")
_BRACES = re.compile(r"\{(-?\d+|[A-Za-z])\.\.(-?\d+|[A-Za-z])(?:\.\.-?\d+)?\}|[{},]")


def matches(globs: Sequence[str], path: str) -> bool:
    """`path` is relative to the project root, with forward slashes."""
    return narrowness(globs, path) is not None


def narrowness(globs: Sequence[str], path: str) -> int | None:
    """None if the globs leave the path out; else how much of it the narrowest one spells out."""
    return _narrowness(tuple(globs), path)


# Many checks have the same globs, and an agent works on one file for a while.
@lru_cache(maxsize=4096)
def _narrowness(globs: tuple[str, ...], path: str) -> int | None:
    path = unicodedata.normalize("NFC", path)
    hits = [glob for glob in _including(globs) if _matcher(glob)(path)]
    if not hits or any(_matcher(glob[1:])(path) for glob in globs if glob.startswith("!")):
        return None
    return max(len(re.sub(r"\{[^{}]*\}|[*?/]", "", glob)) for glob in hits)


class FileIndex:
    """Files by the words in their paths, so that a glob is tried on a few of them and not on all."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = list(paths)
        self._by_word: dict[str, list[str]] = defaultdict(list)
        for path in self._paths:
            for word in set(_WORD.findall(unicodedata.normalize("NFC", path))):
                self._by_word[word].append(path)

    def any_match(self, globs: Sequence[str], base: str = "") -> bool:
        """`base` is the folder at which the globs start: empty, or ending in a slash."""
        for glob in _including(globs):
            for path in self._candidates(glob):
                if path.startswith(base) and matches(globs, path.removeprefix(base)):
                    return True
        return False

    def _candidates(self, glob: str) -> list[str]:
        """Those with the rarest word that the glob spells out whole."""
        fixed = _VARIABLE.sub("*", unicodedata.normalize("NFC", glob))
        found = (self._by_word.get(word, []) for word in _WHOLE_WORD.findall(fixed))
        return min(found, key=len, default=self._paths)


def _including(globs: Sequence[str]) -> list[str]:
    """If all of them exclude, every other file is meant."""
    including = [glob for glob in globs if not glob.startswith("!")]
    return ["**"] if globs and not including else including


def excess(glob: str) -> str:
    """The limit that the glob is past, if any. Such a glob matches only a path of that very name."""
    if len(glob) > MAX_LENGTH:
        return f"{MAX_LENGTH:,} characters"
    if _wildcards(glob) > MAX_WILDCARDS:
        return f"{MAX_WILDCARDS} wildcards"
    return f"{MAX_CHOICES} choices in its braces" if _choices(glob) > MAX_CHOICES else ""


@lru_cache(maxsize=16384)
def _matcher(glob: str) -> Callable[[str], object]:
    # Imported late: most commands match no glob.
    from wcmatch import glob as wcglob

    text = re.sub(r"\\\[([^\\/]*)\\\]", r"[\1]", unicodedata.normalize("NFC", glob.strip()))
    text = re.sub(r"^\.(?:/|$)", "/", text.replace("\\", "/"))
    text = "**" if text == "/" else text
    anchored = "/" in text.rstrip("/")
    prefix = "" if anchored else "**/"
    # What a name matches may be a folder, and then all that is in it is meant.
    endings = ["", "/**"]
    if text.endswith("/"):
        endings = ["/**"]
    elif text.endswith(("/*", "**")):
        endings = [""]
    text = re.sub(r"(?:\*\*/)+", "**/", text.strip("/"))
    literal = text.__eq__
    if not text or excess(text):
        return literal
    # Brackets are a set of characters, or a folder's real name as in `app/[id]/`.
    spellings = {text, text.replace("[", r"\[").replace("]", r"\]")}
    flags = wcglob.GLOBSTAR | wcglob.BRACE | wcglob.DOTGLOB | wcglob.FORCEUNIX
    try:
        patterns, _ = wcglob.translate(
            [prefix + spelling + ending for spelling in spellings for ending in endings], flags=flags
        )
        source = "|".join(f"(?:{pattern})" for pattern in patterns)
        return re.compile(source).match if _wildcards(text) <= _ALWAYS_QUICK else _timed(source)
    except Exception:
        # A broken set: the glob can still name one path.
        return literal


def _timed(source: str) -> Callable[[str], object]:
    """A clone can pair a glob with a name on which it backtracks for hours, and `re` cannot be stopped."""
    import regex

    pattern = regex.compile(source)

    def match(path: str) -> object:
        try:
            return pattern.match(path, timeout=_SECONDS)
        except TimeoutError:
            return None

    return match


def _choices(glob: str) -> int:
    """How many globs its braces stand for."""
    outer: list[tuple[int, int]] = []
    earlier, current = 0, 1
    for found in _BRACES.finditer(glob):
        if found[1]:
            first, last = (ord(end) if end.isalpha() else int(end) for end in found.groups())
            current *= abs(last - first) + 1
        elif found[0] == "{":
            outer.append((earlier, current))
            earlier, current = 0, 1
        elif outer and found[0] == ",":
            earlier, current = earlier + current, 1
        elif outer:
            inner = earlier + current
            earlier, current = outer.pop()
            current *= inner
    return earlier + current


def _wildcards(glob: str) -> int:
    """The most that any one choice among its braces has."""
    glob, braces = re.sub(r"\*+", "*", glob), 1
    while braces:
        glob, braces = re.subn(
            r"\{([^{}]*)\}", lambda found: "*" * max(part.count("*") for part in found[1].split(",")), glob
        )
    return glob.count("*")
