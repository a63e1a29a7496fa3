"""Patterns that compile, and will never match what their author meant."""

import re
from collections.abc import Iterator

from errata.checks.check import Check
from errata.checks.keys import Keys

_REGEX_LITERAL = re.compile(r"/(?P<inner>(?:[^/\\]|\\.)+)/(?P<flags>[gimsu]{0,3})")
_PYTHON_LITERAL = re.compile(r"r'.+'|r\".+\"")
# Nothing comes before the start of a line, or after its end.
_LONE_QUOTE = re.compile(r"""['"‘“]\^.*|\^[^'"]*[^\\]\$['"’”]""")
# As JSON and double quotes need them. A Windows path such as `C:\\src` has none of these.
_DOUBLED_BACKSLASH = re.compile(r"\\\\[sbdw](?![a-z])|(?<![\w:])\\\\b|\w\\\\[.(]")
_PERMISSION_RULE = re.compile(r"(?:Bash|Edit|Write|Read)\(.+\)")
_DASH_OF_A_FLAG = re.compile(r"[a-z] (?:\.\*)?([\u2013\u2014])[a-z]")
_ODD_SPACE = re.compile("[\xa0\u2000-\u200b\u202f\u2060\ufeff]")


def idle_patterns(check: Check, keys: Keys) -> Iterator[str]:
    """`keys` are those from which the check was read."""
    examples = "\n".join(check.catches)
    for key, pattern in keys.patterns_read.items():
        if _is_a_regex_literal(pattern, in_paths=check.target.unit == "path") and examples.count("/") < 2:
            yield f"the slashes around `{key}` are matched as text; remove them, and write (?i) for /i"
        elif pattern.count("`") == 2 and pattern[0] == pattern[-1] == "`" and "`" not in examples:
            yield f"the backticks around `{key}` are matched as text; use single quotes"
        elif _LONE_QUOTE.fullmatch(pattern):
            yield f"`{key}` has a quote at one end only, which is matched as text; add the other"
        elif _PYTHON_LITERAL.fullmatch(pattern) and pattern[:2] not in examples:
            yield f"the r and the quotes around `{key}` are matched as text; remove the r"
        elif _DOUBLED_BACKSLASH.search(pattern) and "\\" not in examples:
            yield f"two backslashes in `{key}` match a backslash; in single quotes, write one"
        elif _PERMISSION_RULE.fullmatch(pattern) and not examples:
            yield f"`{key}` takes a regular expression, not a permission rule; write it as '^npm install'"
        elif pattern.startswith("$ "):
            yield f"nothing can follow the `$` that opens `{key}`; write `^` in place of a shell's prompt"
        elif (dash := _DASH_OF_A_FLAG.search(pattern)) and dash[1] not in examples:
            yield f"`{key}` holds a long dash (U+{ord(dash[1]):04X}) where a flag has hyphens; type it again"
        elif (space := _ODD_SPACE.search(pattern)) and len(pattern) > 1 and space[0] not in examples:
            yield f"`{key}` holds U+{ord(space[0]):04X}, which is no ordinary space; type it again"


def _is_a_regex_literal(pattern: str, *, in_paths: bool) -> bool:
    """`/dist/` may well be a folder, and `/^npm install/` is none."""
    found = _REGEX_LITERAL.fullmatch(pattern)
    if not found:
        return False
    inner = found["inner"]
    if inner.startswith("^") or inner.endswith("$"):
        return True
    if in_paths:
        return False
    return bool(re.search(r"[ ]|\\[bs(]|\w\\\.\w", inner)) or found["flags"] in ("i", "g", "gi", "gm")
