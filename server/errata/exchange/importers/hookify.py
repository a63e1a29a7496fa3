"""hookify's rules. A pattern becomes a check only where the check would mean the same."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from errata.checks.rulebook import compiled
from errata.errors import ErrataError
from errata.exchange.importer import Importer, Item, titled
from errata.exchange.page import Page
from errata.exchange.tool_folders import Origin
from errata.records.header import Entry
from errata.records.record import CheckData, Record

_KEYS = ("name", "enabled", "event", "action", "pattern", "conditions")
_NAME = r"hookify\.(.+?)(?:\.local)?\.md"
_TARGETS = {
    "command": "script",
    "file_path": "path",
    **dict.fromkeys(("new_text", "new_string", "content"), "edit"),
    **dict.fromkeys(("old_text", "old_string"), "removed"),
}
_LITERAL = {"contains": "{}", "equals": r"\A{}\Z", "starts_with": r"\A{}", "ends_with": r"{}\Z"}
_TOKEN = re.compile(r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.")
_OUTSIDE = re.compile(
    r"(?i)(?<![\w)*])/(?:etc|home|users|root|usr|var|tmp|opt|dev)\b|~/|\.(?:ssh|aws)\b|\\\\"
)
_ENDING = re.compile(r"\\\.(?:(\w+\??)|\((?:\?:)?(\w+\??(?:\|\w+\??)*)\))\$")


class Condition(NamedTuple):
    field: str
    operator: str
    pattern: str


def read(data: bytes, origin: Origin) -> Iterator[Item]:
    page = Page.of(data, _KEYS)
    if not page.entries:
        raise ErrataError("it has no header; put its keys between two `---` lines")
    name = page.word("name") or re.sub(_NAME, r"\1", origin.file.name)
    title, text = titled(page.body)
    checks: tuple[CheckData, ...] = ()
    remarks: tuple[str, ...] = ()
    try:
        checks = (_check(page),)
    except ErrataError as error:
        remarks = (f"kept without a check: {error}; leave it in hookify, or write a check",)
    record = Record(
        "rule",
        title.replace("**", "") or name,
        status="open" if page.flag("enabled", default=True) else "archived",
        scope=origin.scope,
        project=origin.project,
        checks=checks,
        text=text.strip(),
    )
    yield Item(record, f"{origin.file.name}\n{name}", remarks=remarks)


def _check(page: Page) -> CheckData:
    event = page.word("event").lower() or "all"
    if event not in ("bash", "file", "all"):
        raise ErrataError(f"no check has the meaning of the event `{event[:40]}`")
    by_target: dict[str, list[Condition]] = {}
    for condition in _conditions(page, event):
        if (target := _TARGETS.get(condition.field)) is None:
            raise ErrataError(f"no check reads the field `{condition.field[:40]}`")
        own_event = "bash" if target == "script" else "file"
        if event not in (own_event, "all"):
            raise ErrataError(f"a `{event}` event has no `{condition.field}`, so it never matched")
        by_target.setdefault(target, []).append(condition)
    tools = set(page.word("tool_matcher").split("|")) - {"", "*"}
    needed = {"Bash"} if "script" in by_target else {"Edit", "Write"}
    if tools and not tools >= needed:
        raise ErrataError("a check cannot be limited to one tool")
    if not by_target:
        raise ErrataError("it has no pattern")
    # Beside another condition, one on the path only says in which files.
    files = by_target.pop("path", []) if len(by_target) > 1 else []
    if len(by_target) > 1 or (files and "script" in by_target):
        raise ErrataError("a check judges one kind of text")
    [(target, conditions)] = by_target.items()
    check: dict[str, str | tuple[str, ...]] = {"target": target, **_patterns(target, conditions)}
    if files:
        check["paths"] = _globs(files)
    check["action"] = "block" if page.word("action").lower() == "block" else "warn"
    compiled(Record("rule", ""), check)
    return check


def _conditions(page: Page, event: str) -> list[Condition]:
    mappings = page.entries["conditions"].mappings() if "conditions" in page.entries else []
    if mappings is None:
        raise ErrataError("its `conditions` are not a list of `field`, `operator` and `pattern`")
    if not mappings and "pattern" in page.entries:
        field = "command" if event == "bash" else "content"
        return [Condition(field, "regex_match", _as_typed(page.entries["pattern"]))]
    found = []
    for mapping in mappings:
        values = {entry.key: _as_typed(entry) for entry in mapping}
        if len(values) == 1:
            # hookify also takes `- field: command, operator: contains, pattern: x`.
            parts = re.split(
                r",\s*(?=(?:field|operator|pattern):)", f"{mapping[0].key}:{mapping[0].lines[0]}"
            )
            values = {key: _unquoted(text) for key, _, text in (part.partition(":") for part in parts)}
        operator = values.get("operator", "regex_match")
        found.append(Condition(values.get("field", ""), operator, values.get("pattern", "")))
    return found


def _as_typed(entry: Entry) -> str:
    if any(line.strip() and not line.lstrip().startswith("#") for line in entry.lines[1:]):
        raise ErrataError(f"its `{entry.key}` takes more than one line, of which hookify reads the first")
    return _unquoted(entry.lines[0])


def _unquoted(value: str) -> str:
    text = value.strip()
    if text.startswith('"') and "\\\\" in text:
        raise ErrataError(r"`\\` in double quotes may mean one backslash or two")
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def _patterns(target: str, conditions: Sequence[Condition]) -> dict[str, str]:
    excuses = [c._replace(operator="contains") for c in conditions if c.operator == "not_contains"]
    wanted = [_regex(target, c) for c in conditions if c.operator != "not_contains"]
    if target in ("edit", "removed") and (excuses or len(wanted) > 1):
        raise ErrataError("it judges a change as a whole, and a check judges each line")
    if len(wanted) > 1 and any(re.search(r"\\[1-9]", pattern) for pattern in wanted):
        raise ErrataError("patterns with backreferences cannot be joined")
    joined = r"\A" + "".join(rf"(?=[\s\S]*?{pattern})" for pattern in wanted)
    patterns = {"forbid": wanted[0] if len(wanted) == 1 else joined}
    if excuses:
        patterns["unless"] = "|".join(_regex(target, excuse) for excuse in excuses)
    return patterns


def _regex(target: str, condition: Condition) -> str:
    _, operator, pattern = condition
    if not pattern:
        raise ErrataError("its pattern is empty")
    if operator in _LITERAL:
        pattern = _LITERAL[operator].format(re.escape(pattern).replace(r"\ ", " "))
    elif operator != "regex_match":
        raise ErrataError(f"unknown operator `{operator[:40]}`")
    tokens = _TOKEN.findall(pattern)
    anchored = {"^", "$", r"\A", r"\Z"} & set(tokens)
    spans_lines = r"\n" in tokens or re.search(r"\(\?[a-z]*s|\[\\s\\S\]", pattern)
    if target in ("edit", "removed") and (spans_lines or (anchored and "(?m)" not in pattern)):
        raise ErrataError("its pattern looks at a change as a whole, and a check judges each line")
    if target == "path":
        pattern = _from_the_root(pattern)
    # hookify ignores case in patterns only, and its `^` and `$` are the ends of the whole text.
    if operator in _LITERAL:
        return pattern
    if target == "script" and anchored:
        return f"(?i-m:{pattern})"
    return f"(?i:{pattern})"


def _from_the_root(pattern: str) -> str:
    """hookify's paths are absolute, so they have a slash where ours begin."""
    tokens = _TOKEN.findall(re.sub(r"\((\?:)?(?:\^\|/|/\|\^)\)", r"(\1/)", pattern))
    if {"^", r"\A"} & set(tokens) or _OUTSIDE.search(pattern):
        raise ErrataError("its pattern is about the absolute path, and a check sees only the project's files")
    pieces = []
    for before, token in pairwise(["", *tokens]):
        may_open_the_path = token in ("/", r"\/") and not before.isalnum()
        pieces.append("(?:^|/)" if may_open_the_path else token)
    return "".join(pieces)


def _globs(conditions: Sequence[Condition]) -> tuple[str, ...]:
    match conditions:
        case [Condition(_, "ends_with", ending)] if re.fullmatch(r"[\w.-]+", ending):
            return (f"*{ending}",)
        case [Condition(_, "regex_match", pattern)] if found := _ENDING.fullmatch(pattern):
            globs = []
            for choice in (found[1] or found[2]).split("|"):
                # `tsx?` is `ts` and `tsx`.
                if choice.endswith("?"):
                    globs.append(f"*.{choice[:-2]}")
                globs.append(f"*.{choice.removesuffix('?')}")
            return tuple(globs)
    raise ErrataError("a check on lines takes its files as globs, and only an ending can be turned into one")


IMPORTER = Importer(
    "hookify",
    (".md",),
    lambda file, opening: bool(re.fullmatch(_NAME, file.name)),
    read,
    lambda folders: [
        *sorted(folders.root.glob(".claude/hookify.*.md")),
        *sorted(folders.claude.glob("hookify.*.md")),
    ],
    loaded_by="hookify",
)
