"""A client's settings file, of which only the values that we name may change."""

import copy
import difflib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from errata.clients.install import jsonc, toml
from errata.errors import ErrataError
from errata.records.document import Unreadable, decode
from errata.store.writer import FileWrite

Keys = tuple[str | int, ...]
Container = TypeVar("Container", dict[str, Any], list[Any])


class SettingsFile:
    """Edits are made in memory; `change` is what to write."""

    def __init__(self, path: Path, *, blank: bool = False) -> None:
        self.path = path
        self._is_deleted = False
        self._syntax = toml if path.suffix == ".toml" else jsonc
        self._bytes = path.read_bytes() if not blank and path.exists() else None
        try:
            self._mark, self._encoding, text = decode(self._bytes or b"")
            self._data = self._syntax.parse(text)
        except Unreadable:
            raise self.refusal("it is not UTF-8 text") from None
        except (ValueError, RecursionError) as error:
            raise self.refusal(f"it cannot be parsed ({error})") from None
        if not isinstance(self._data, dict):
            raise self.refusal("it does not hold an object")
        # Mixed line ends are left as they are.
        self._line_end = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
        self.text = self._original = text.replace(self._line_end, "\n")

    def get(self, keys: tuple[str, ...], kind: type[Container]) -> Container:
        """A copy of the table or list there, which is empty if there is none."""
        value = self._data
        for depth, key in enumerate(keys, 1):
            if (value := value.get(key)) is None:
                return kind()
            wanted = kind if depth == len(keys) else dict
            if not isinstance(value, wanted):
                shape = "a list" if wanted is list else "a set of keys and values"
                raise self.refusal(f"`{'.'.join(keys[:depth])}` is not {shape}")
        found: Container = copy.deepcopy(value)
        return found

    def at(self, keys: Keys) -> Any:
        """None if there is no such value."""
        value = self._data
        for key in keys:
            try:
                value = value[key]
            except (LookupError, TypeError):
                return None
        return value

    def has(self, keys: Keys) -> bool:
        return self.at(keys) is not None

    def put(self, keys: Keys, value: Any) -> None:
        """Makes the tables and lists on the way. A list's next index appends."""
        if (parent := self.at(keys[:-1])) is None:
            self.put(keys[:-1], [value] if isinstance(keys[-1], int) else {keys[-1]: value})
        elif self.at(keys) != value:
            if isinstance(parent, list) and keys[-1] == len(parent):
                parent.append(None)
            parent[keys[-1]] = copy.deepcopy(value)
            self._edit(lambda: self._syntax.put(self.text, keys, value))

    def drop(self, keys: Keys) -> None:
        if self.has(keys):
            del self.at(keys[:-1])[keys[-1]]
            self._edit(lambda: self._syntax.drop(self.text, keys))

    def drop_if_empty(self, keys: Keys) -> None:
        """In JSON. One that holds a comment stays, such as a server that the user has commented out."""
        if self.at(keys) in ({}, []) and not jsonc.has_comment(self.text, keys):
            self.drop(keys)

    def delete(self) -> None:
        self.text, self._is_deleted = "", True

    @property
    def change(self) -> FileWrite | None:
        if self.text == self._original:
            return None
        if self._is_deleted:
            return FileWrite(self.path, self._bytes, None)
        data = self.text.replace("\n", self._line_end).encode(self._encoding)
        return FileWrite(self.path, self._bytes, self._mark + data)

    def diff(self) -> list[str]:
        """Without the lines around a change, which may hold another server's keys."""
        before, after = self._original.splitlines(), self.text.splitlines()
        return list(difflib.unified_diff(before, after, n=0, lineterm=""))[2:]

    def refusal(self, reason: str) -> ErrataError:
        return ErrataError(
            f"{self.path} was left as it is: {reason}. Fix that, or edit it by hand with what --print shows."
        )

    def _edit(self, edited: Callable[[], str]) -> None:
        """The new text must read back as the old settings with that one change."""
        try:
            text = edited()
            is_faithful = _filled(self._syntax.parse(text)) == _filled(self._data)
        except ValueError:
            is_faithful = False
        if not is_faithful:
            raise self.refusal("its layout, such as a key that comes twice, cannot be edited safely")
        self.text = text


def _filled(data: dict[str, Any]) -> dict[str, Any]:
    """In TOML, a table that is only implied vanishes with its last member."""
    return {key: value for key, value in data.items() if value != {}}
