"""Things in a file that look as if they meant something that we do not do. Each message has the remedy."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from errata.records.display import excerpt
from errata.records.document import MAX_HEADER, Document, Unreadable, decode
from errata.records.header import Entry, key_of
from errata.records.record import FOLDERS, Kind
from errata.records.values import truth_of

# What other tools, or people from memory, call our keys.
_OTHER_NAMES: Mapping[str, tuple[str, ...]] = {
    "always": ("alwaysapply", "always_apply", "standing"),
    "paths": ("applyto", "apply_to", "applies_to", "files", "glob"),
    "expires": ("expiry", "expiration", "expires_on", "expires_at", "until", "valid_until"),
    "supersedes": ("replaces",),
    "checks": ("enforce",),
}
# Close to ours, and meant as they stand.
_COMMON_KEYS = ("reviewer", "reviewers", "reviewed", "sources", "resolver", "checked", "states", "projects")
_CHECK_KEYS = ("forbid", "require", "unless", "catches", "allows")
_ON_SWITCHES = ("enabled", "enable", "active")
_OFF_SWITCHES = ("disabled", "disable", "inactive", "archived", "deprecated", "obsolete")

_KEY_OF_A_CHECK = re.compile(r"(?im)(?:^[ -]{0,20}|[{,] ?)(?:target|forbid|require):")
_CHECK_IN_TEXT = re.compile(r"(?i)\s*checks?:\s*-\s*(?:target|forbid|require):")
_NOT_PLAIN_WORDS = re.compile(r"^[`^]|[|*]|\\[bs]")
_PLACEHOLDER = re.compile(r"\{\{[^{}]*\}\}|<%[^<>]*%>|\$\{[^{}]*\}|\{[\w ,.-]+ [\w ,.-]+\}")


def misspelt_key(key: str, keys: Collection[str]) -> str:
    """A message if the unknown key is close to one of `keys`."""
    for ours in keys:
        if key in _OTHER_NAMES.get(ours, ()) or _is_a_slip(key, ours):
            return f"`{excerpt(key, 40)}` is ignored. Did you mean `{ours}`?"
    return ""


def idle_key(entry: Entry, kind: Kind, is_open: bool) -> str:
    """A message if a key that we do not know is surely meant to do something."""
    key, word = entry.key, entry.word().lower()
    if key in _CHECK_KEYS:
        return f"`{key}` is ignored outside a check; put it below `checks:`, after `- target: ...`"
    if key in ("kind", "type") and word != kind and word in FOLDERS:
        return (
            f"`{key}: {word}` is ignored, since the folder gives the kind; move the file, or remove the key"
        )
    if key == "scope" and word == "private":
        return "`scope: private` is ignored, since the folder gives the scope; save it again with --private"
    if not is_open:
        return ""
    if (key in _ON_SWITCHES and word and truth_of(word) is False) or (
        key in _OFF_SWITCHES and truth_of(word)
    ):
        return (
            f"`{key}: {word}` is ignored, so the record applies; to switch it off, write `status: archived`"
        )
    if key in ("superseded_by", "replaced_by") and word:
        return f"`{key}` is ignored, so the record applies; write `status: archived`"
    return ""


def refuse_hidden_header(document: Document, known: Collection[str]) -> None:
    """A header that opens the body would become the title, and its checks would be off."""
    filled = [index for index in document.body if document.lines[index].strip()][:3]
    opening = [document.lines[index].strip() for index in filled]
    if opening[1:] and opening[0].startswith("_" * 10) and key_of(opening[1].removeprefix("## ")) in known:
        remedy = "restore the file from git, and install mdformat-frontmatter"
        raise Unreadable(filled[0] + 1, f"mdformat has flattened the header; {remedy}")
    if len(opening) < 3 or "verbatim" in opening[0]:
        return
    if opening[0].startswith(("```", "~~~")) and opening[1] == "---" and key_of(opening[2]) in known:
        raise Unreadable(filled[0] + 1, "the record is inside a code fence; remove the fence's two lines")
    if document.header is not None and opening[0] == "---" and key_of(opening[1]) in known:
        raise Unreadable(filled[0] + 1, "this is a second header; move its keys into the first")


def holds_a_check(data: bytes) -> bool:
    """By its looks, for a file that does not read as meant."""
    return bool(_KEY_OF_A_CHECK.search(decode(data[:MAX_HEADER], "replace").text))


def checks_in_text(document: Document) -> int | None:
    """The number of a line below the header that starts a list of checks, outside text that we saved."""
    fence = ""
    for index in document.body:
        line = document.lines[index]
        if fence:
            if line == fence:
                fence = ""
        elif line.startswith("```") and line.lstrip("`").startswith("verbatim"):
            fence = line.partition("verbatim")[0]
        elif _CHECK_IN_TEXT.match(" ".join(each[:200] for each in document.lines[index : index + 2])):
            return index + 1
    return None


def idle_commands(commands: Sequence[str]) -> Iterator[str]:
    for command in commands:
        if _NOT_PLAIN_WORDS.search(command):
            remedy = "list the first words of each command, such as [git commit, git push]"
            yield f"`commands` takes no pattern, so `{excerpt(command, 40)}` never fits; {remedy}"


def is_a_placeholder(title: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(title[:200]))


def _is_a_slip(key: str, ours: str) -> bool:
    if key in _COMMON_KEYS or len(key) < 3 or len(ours) < 4 or abs(len(key) - len(ours)) > 2:
        return False
    if sorted(key) == sorted(ours):
        return True
    is_missing_its_start = key == ours[1:]
    return (key[0] == ours[0] or is_missing_its_start) and SequenceMatcher(None, key, ours).ratio() >= 0.8
