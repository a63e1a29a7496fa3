"""Things in a file that look as if they meant something that we do not do. Each message has the remedy."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from errata.records.display import excerpt
from errata.records.document import MAX_HEADER, Document, Unreadable, decode
from errata.records.header import Entry, key_of
from errata.records.markdown import without_comments
from errata.records.record import FOLDERS, Kind, canonical
from errata.records.values import truth_of

# What other tools, or people from memory, call our keys.
_OTHER_NAMES: Mapping[str, tuple[str, ...]] = {
    "always": ("alwaysapply", "always_apply", "standing"),
    "paths": ("applyto", "apply_to", "applies_to", "files", "glob", "include", "includes"),
    "expires": (
        "expiry",
        "expiration",
        "expires_on",
        "expires_at",
        "until",
        "valid_until",
        "valid_to",
        "end_date",
    ),
    "supersedes": ("replaces",),
    "checks": ("enforce",),
}
# Close to ours, and meant as they stand.
_COMMON_KEYS = ("reviewer", "reviewers", "reviewed", "sources", "resolver", "checked", "states", "projects")
_CHECK_KEYS = ("forbid", "require", "unless", "catches", "allows", "regex")
_ON_SWITCHES = ("enabled", "enable", "active", "published", "enforced")
_OFF_SWITCHES = (
    "disabled",
    "disable",
    "inactive",
    "archived",
    "deprecated",
    "obsolete",
    "muted",
    "skip",
    "ignore",
    "draft",
    "wip",
)
_SCOPES: Mapping[str, tuple[str, ...]] = {"private": ("personal", "local"), "global": ("user",)}
_HOOKIFY_EVENTS = ("bash", "file", "stop", "prompt")
# How Windsurf and Kiro say it.
_ALWAYS = (("trigger", "always_on"), ("inclusion", "always"))

_KEY_OF_A_CHECK = re.compile(r"(?im)(?:^[ >-]{0,20}|[{,] ?)\"?(?:target|forbid|require)\"?:")
_CHECK_IN_TEXT = re.compile(r"(?i)\s*checks?:\s*-\s*(?:target|forbid|require):")
# A line of a header, in YAML, JSON or TOML, with a value that prose would not give that word.
_SETTING = re.compile(r"""(?i)[\s{]{0,8}"?([a-z]+)"? ?[:=] ?["']?(.*?)["']?[\s,}]{0,8}""")
_VALUES_OF_SETTINGS = {
    "always": re.compile(r"(?i)true|yes"),
    "review": re.compile(r"(?i)true"),
    "declined": re.compile(r"(?i)true|yes"),
    "status": re.compile(r"(?i)archived"),
    "expires": re.compile(r"\d{4}-\d\d?-\d\d?"),
    "paths": re.compile(r"\S*\*.*"),
}
_CODE_FENCE = re.compile(r"\s{0,8}(`{3,}|~{3,})\s?(\w*)")
_MARKDOWN = ("markdown", "md")
_FENCED = "the record is inside a code fence; remove the fence's two lines"
_NOT_PLAIN_WORDS = re.compile(r"^[`^]|[|*]|\\[bs]")
_PLACEHOLDER = re.compile(
    r"(?:\w+: )?(?:(?:\{\{[^{}]*\}\}|<%[^<>]*%>|\$\{[^{}]*\})[ :-]*)+|\{[\w ,.-]+ [\w ,.-]+\}"
)


def misspelt_key(key: str, keys: Collection[str]) -> str:
    """A message if the unknown key is close to one of `keys`."""
    for ours in keys:
        if key in _OTHER_NAMES.get(ours, ()) or _is_a_slip(key, ours):
            return f"`{excerpt(key, 40)}` is ignored. Did you mean `{ours}`?"
    return ""


def idle_key(entry: Entry, kind: Kind, is_open: bool) -> str:
    """A message if a key that we do not know is surely meant to do something."""
    key, word = entry.key, entry.word().lower()
    if key in _CHECK_KEYS or (key == "action" and word in ("block", "ask", "hold", "warn")):
        return f"`{key}` is ignored outside a check; put it below `checks:`, after `- target: ...`"
    if key in ("exclude", "excludes"):
        return f"`{key}` is ignored; list each glob in `paths`, with a `!` before it"
    if key in ("kind", "type") and word != kind and word in FOLDERS:
        return (
            f"`{key}: {word}` is ignored, since the folder gives the kind; move the file, or remove the key"
        )
    if scope := _scope_meant(key, word):
        remedy = f"save it again with --{scope}, or remove the key if the record is {scope} already"
        return f"`{key}: {word}` is ignored, since the folder gives the scope; {remedy}"
    if key == "scope" and "*" in word:
        return "`scope` is ignored. Did you mean `paths`?"
    if (key, word) in _ALWAYS:
        return f"`{key}: {word}` is ignored; write `always: true`"
    if key == "event" and word in _HOOKIFY_EVENTS:
        return "`event` is ignored; if this is a hookify rule, move it out and give it to `errata import`"
    if not is_open:
        return ""
    if _switches_off(key, word):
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
    if opening[0] == "> ---" and key_of(opening[1].removeprefix("> ")) in known:
        raise Unreadable(filled[0] + 1, "the record is inside a quotation; remove the `>` from each line")
    if opening[0].startswith(("```", "~~~")) and opening[1] == "---" and key_of(opening[2]) in known:
        raise Unreadable(filled[0] + 1, _FENCED)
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


def keys_in_text(document: Document, keys: Collection[str]) -> Iterator[tuple[int, str]]:
    """Each line below the header that would take effect as one of these keys, with a message."""
    for index, line in _outside_code(document):
        found = _SETTING.fullmatch(line[:200])
        if not found or (key := found[1].lower()) not in keys:
            continue
        if key in _VALUES_OF_SETTINGS and _VALUES_OF_SETTINGS[key].fullmatch(found[2]):
            yield index + 1, f"this `{key}` is only text; move it to the top, between two `---` lines"


def refuse_fenced_title(document: Document, title: range) -> None:
    """An agent's answer holds a record in a fence, which gets copied along."""
    fence = _CODE_FENCE.fullmatch(document.lines[title.start].rstrip()) if title else None
    if fence and fence[2] in _MARKDOWN:
        raise Unreadable(title.start + 1, _FENCED)


def idle_commands(commands: Sequence[str]) -> Iterator[str]:
    for command in commands:
        if _NOT_PLAIN_WORDS.search(command):
            remedy = "list the first words of each command, such as [git commit, git push]"
            yield f"`commands` takes no pattern, so `{excerpt(command, 40)}` never fits; {remedy}"


def idle_pattern(pattern: str) -> str:
    """A message if the name of a recurring problem was taken for something to match."""
    if re.search(r"^\^|^\\b|\\[bs](?!\w)", pattern):
        return "`pattern` names a recurring problem, and matches nothing; give it to a check, as `forbid`"
    return ""


def is_a_placeholder(title: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(title[:200]))


def _scope_meant(key: str, word: str) -> str | None:
    if key in ("scope", "visibility"):
        return canonical(word, _SCOPES)
    return canonical(key, _SCOPES) if truth_of(word) else None


def _switches_off(key: str, word: str) -> bool:
    if key in _ON_SWITCHES:
        return bool(word) and truth_of(word) is False
    if key == "state":
        return word in _OFF_SWITCHES
    return key in _OFF_SWITCHES and bool(truth_of(word))


def _outside_code(document: Document) -> Iterator[tuple[int, str]]:
    """The body's lines, without comments. Fenced markdown counts: it may be a record that was pasted."""
    fence, is_code = "", False
    for index, line in enumerate(
        without_comments(document.lines[document.body.start :]), document.body.start
    ):
        found = _CODE_FENCE.match(line or "")
        if found and not fence:
            fence, is_code = found[1], found[2] not in _MARKDOWN
        elif found and found[1].startswith(fence) and not found[2]:
            fence, is_code = "", False
        elif line and not is_code:
            yield index, line


def _is_a_slip(key: str, ours: str) -> bool:
    if key in _COMMON_KEYS or len(key) < 3 or len(ours) < 4 or abs(len(key) - len(ours)) > 2:
        return False
    if sorted(key) == sorted(ours):
        return True
    is_missing_its_start = key == ours[1:]
    return (key[0] == ours[0] or is_missing_its_start) and SequenceMatcher(None, key, ours).ratio() >= 0.8
