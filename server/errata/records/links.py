"""Links between records, as they are typed: an id, `[[file-name]]`, or `[label](file-name.md)`."""

import os
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from errata.records.record import ID_LETTERS, Record

LINK_KEYS = ("related", "supersedes")

# mdformat puts backslashes before the brackets of a wiki link.
_WIKI = (
    r"\\?\[\\?\[(?P<wiki>[^\[\]|#\n]{0,300}+)"
    r"(?:#[^\[\]|\n]{0,300}+)?(?:\|(?P<label>[^\[\]\n]{0,300}))?\]\\?\]"
)
# A file's name may hold a pair of parentheses, and a title may follow it.
_MARKDOWN = (
    r"\[[^\[\]\n]{0,300}\]\(<?(?P<path>(?:[^()<>:#\n]|\([^()<>:#\n]{0,40}\)){1,300}?\.(?:md|markdown))"
    r"""(?:#[^()\n]{0,300})?>?(?: "[^"\n]{0,300}"| '[^'\n]{0,300}')?\)"""
)
_LINK = re.compile(f"{_WIKI}|{_MARKDOWN}", re.IGNORECASE)
# What is left of `[[name]]` in a list in brackets, and an id as we print it.
_BRACKETED = re.compile(r"\[([^\[\]|#]*+)[^\[\]]*\]")
_ENDING = re.compile(r"(?i)\.(?:md|markdown)$")
_CODE = re.compile(r"(?s)```.*?(?:```|\Z)|`[^`\n]*`")
_RANDOM_PART = re.compile(rf"-([{ID_LETTERS}]{{6}})$")


@dataclass(frozen=True)
class Link:
    name: str
    """An id, or a file's name without its ending."""
    folder: str = ""
    """The folders before the name, with forward slashes."""
    label: str = ""
    is_bracketed: bool = False


@lru_cache(maxsize=32768)
def parse_link(typed: str) -> Link:
    label = ""
    if found := _LINK.fullmatch(typed):
        path = unquote(found["path"]) if found["path"] else found["wiki"].removesuffix("\\")
        label = (found["label"] or "").strip()
    elif found := _BRACKETED.fullmatch(typed):
        path = found[1]
    else:
        path = typed
    folder, _, name = unicodedata.normalize("NFC", path.strip()).replace("\\", "/").rpartition("/")
    return Link(_ENDING.sub("", name), folder, label, is_bracketed=found is not None)


def link_target(typed: str) -> str:
    """The name in a link. Anything else is a name as it stands."""
    link = parse_link(typed)
    return link.name if link.is_bracketed else typed


def each_link(item: str) -> list[str]:
    """An item of a list may hold several, with only spaces between them."""
    links = []
    for link in re.split(r"(?<=[\])])\s+(?=\[)", item):
        if name := link_target(link):
            links.append(name if _BRACKETED.fullmatch(link) else link)
    return links


def links_in(text: str) -> list[str]:
    """Those in running text. In code, `[[ -f x ]]` is none."""
    if "[" not in text:
        return []
    return [found[0] for found in _LINK.finditer(_CODE.sub("", text))]


def link_to(record: Record, folder: str = "") -> str:
    """A link that an editor can follow, and that finds the record's id if the file is renamed."""
    name = file_stem(record.file)
    if re.search(r"[\[\]|#\\]", name + record.id):
        return record.id
    path = f"{folder}/{name}" if folder else name
    if record.id == name or (is_our_id(record.id) and random_part(name) == random_part(record.id)):
        return f"[[{path}]]"
    return f"[[{path}|{record.id}]]"


def file_stem(file: str) -> str:
    return unicodedata.normalize("NFC", file.rpartition(os.sep)[2].rpartition(".")[0])


def is_our_id(id: str) -> bool:
    return id[1:] == f"-{random_part(id)}" and len(id) > 2


def random_part(name: str) -> str:
    """What an id of ours has in common with the name that we gave its file."""
    found = _RANDOM_PART.search(name.lower())
    return found[1] if found else ""
