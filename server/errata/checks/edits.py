"""What the tools that edit a file would leave in it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from errata.checks.changes import MAX_TEXT, Change

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def edited(file: str, before: str | None, edits: Sequence[Mapping[str, Any]]) -> Change:
    """On the file itself, since a replacement may be a part of a line."""
    text = (before or "").replace("\r\n", "\n")
    for edit in edits:
        old, new = _as_in(text, argument(edit, "old_string")), argument(edit, "new_string")
        if old is None:
            return _fragments(file, edits)
        count = 1
        if old and edit.get("replace_all") in (True, "true"):
            count = text.count(old)
        if len(text) + count * (len(new) - len(old)) > MAX_TEXT:
            return _fragments(file, edits)
        text = text.replace(old, new, count)
    return Change(file, before, text)


def cell_edited(file: str, notebook: str | None, edit: Mapping[str, Any]) -> Change:
    """The cell stands for the whole file."""
    mode = edit.get("edit_mode")
    after = "" if mode == "delete" else argument(edit, "new_source")
    if notebook is None:
        return Change(file, None, after)
    before = "" if mode == "insert" else _cell_source(notebook, edit.get("cell_id"))
    return Change(file, before, after)


def argument(given: Mapping[str, Any], key: str) -> str:
    value = given.get(key)
    return value if isinstance(value, str) else ""


def _as_in(text: str, wanted: str) -> str | None:
    """Like the client, it takes straight and curly quotes for one another if nothing matches exactly."""
    wanted = wanted.replace("\r\n", "\n")
    if wanted in text:
        return wanted
    at = text.translate(_STRAIGHT_QUOTES).find(wanted.translate(_STRAIGHT_QUOTES))
    return text[at : at + len(wanted)] if at >= 0 else None


def _fragments(file: str, edits: Sequence[Mapping[str, Any]]) -> Change:
    """For edits that cannot be placed in the file."""
    before = "\n".join(argument(edit, "old_string") for edit in edits)
    after = "\n".join(argument(edit, "new_string") for edit in edits)
    return Change(file, before, after)


def _cell_source(notebook: str, cell_id: object) -> str:
    try:
        for index, cell in enumerate(json.loads(notebook)["cells"]):
            if cell_id in (cell.get("id"), f"cell-{index}"):
                return "".join(cell["source"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    return ""
