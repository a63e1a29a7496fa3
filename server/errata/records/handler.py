"""python-frontmatter's handler for our headers: read key by key, and written as Prettier would leave them."""

import re
from collections.abc import Mapping
from typing import Any

import yaml
from frontmatter.default_handlers import YAMLHandler

from errata.records import anchors
from errata.records.header import Entry, entries

_PRETTIER_WIDTH = 80
_SHORT_LISTS = ("tags", "tech_stack", "related_services", "commands")
# Narrower than YAML's own rules, since other readers take `no`, `1e3` and `12:30` for something else.
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null|\d[\w:.+-]*)$)[^\W_][^#]*")
_PLAIN_IN_BRACKETS = re.compile(r"[\w ./+-]+")


class HeaderHandler(YAMLHandler):
    def load(self, fm: str, **kwargs: Any) -> dict[str, list[Entry]]:
        """Each key's entries, of which there are several if it is given twice.

        Their lines are counted from `first_line`, so that an edit can find them in the file.
        """
        first_line = kwargs.get("first_line", 0)
        lines = [""] * first_line + fm.split("\n")
        found: dict[str, list[Entry]] = {}
        for entry in anchors.spelled_out(entries(lines, range(first_line, len(lines))), lines):
            found.setdefault(entry.key, []).append(entry)
        return found

    def export(self, metadata: Mapping[str, object], **kwargs: object) -> str:
        shaped = {key: _shaped(key, value) for key, value in metadata.items()}
        return super().export(shaped, Dumper=_Dumper, sort_keys=False, width=float("inf"), **kwargs)


class _Bracketed(tuple[str, ...]):
    """A list that is written on its key's line."""


def _shaped(key: str, value: object) -> object:
    if key not in _SHORT_LISTS or not isinstance(value, tuple):
        return value
    are_words = all(_PLAIN_IN_BRACKETS.fullmatch(item) and _style_of(item) is None for item in value)
    # No character is wider on the screen than it is long in bytes.
    if are_words and len(f"{key}: [{', '.join(value)}]".encode()) <= _PRETTIER_WIDTH:
        return _Bracketed(value)
    return value


def _style_of(text: str) -> str | None:
    """The plainest spelling that both our reader and any YAML reader take for the text."""
    lines = text.split("\n")
    if not all(line.isprintable() for line in lines):
        return '"'
    if len(lines) > 1:
        is_trimmed = text == text.strip() and all(line == line.rstrip() for line in lines)
        return "|" if is_trimmed else '"'
    if _PLAIN.fullmatch(text) and ": " not in text and not text.endswith((":", " ")):
        return None
    return "'" if "\\" in text or '"' in text else '"'


def _escaped(char: str) -> str:
    if char.isprintable() and char not in '"\\':
        return char
    # By number: in a pattern or a path, our reader takes `\n` and `\b` as they were typed.
    return f"\\u{ord(char):04X}" if ord(char) < 0x10000 else f"\\U{ord(char):08X}"


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def write_double_quoted(self, text: str, split: bool = True) -> None:
        self.write_indicator(f'"{"".join(map(_escaped, text))}"', need_whitespace=True)

    def represent_text(self, text: str) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=_style_of(text))

    def represent_bracketed(self, items: _Bracketed) -> yaml.Node:
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=True)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(_Bracketed, _Dumper.represent_bracketed)
