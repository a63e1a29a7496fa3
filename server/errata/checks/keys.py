"""The keys of one check, as a record's header gives them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from errata.checks.patterns import Matcher, Regex, compile_pattern
from errata.errors import ErrataError
from errata.records.display import excerpt
from errata.records.record import CheckData


@dataclass(frozen=True)
class Keys:
    """Each method raises ErrataError, naming the key, on a value of the wrong shape."""

    data: CheckData
    patterns_read: dict[str, str] = field(default_factory=dict)
    """The keys that were taken for regular expressions, with their text."""

    def word(self, key: str, choices: Sequence[str]) -> str:
        word = str(self.data.get(key, "")).strip().lower()
        if word and word not in choices:
            raise ErrataError(f"`{key}` is one of {', '.join(choices)}, not `{excerpt(word, 40)}`")
        return word

    def texts(self, key: str) -> tuple[str, ...]:
        value = self.data.get(key, ())
        if isinstance(value, str):
            return (value,)
        if not (isinstance(value, tuple | list) and all(isinstance(item, str) for item in value)):
            raise ErrataError(f"`{key}` takes a string or a list of strings")
        return tuple(value)

    def flag(self, key: str) -> bool:
        return self.word(key, ("true", "false")) == "true"

    def mapping(self, key: str) -> Mapping[str, Any]:
        value = self.data.get(key) or {}
        if not isinstance(value, Mapping):
            raise ErrataError(f"`{key}` takes a mapping, such as {{kind: call, has: {{pattern: eval}}}}")
        return value

    def source(self, key: str) -> str:
        value = self.data.get(key) or ""
        if not isinstance(value, str):
            raise ErrataError(f"`{key}` takes one pattern; join several with |")
        return value

    def pattern(self, key: str) -> "Regex | None":
        if not (source := self.source(key)):
            return None
        self.patterns_read[key] = source
        try:
            return compile_pattern(source)
        except Exception as error:
            reason = excerpt(str(error), 100)
            raise ErrataError(f"`{key}` is not a valid pattern ({reason}); correct it") from None

    def matcher(self, key: str) -> Matcher:
        if not (pattern := self.pattern(key)):
            raise ErrataError(f"it needs a pattern, as `{key}`")
        return Matcher(pattern, self.pattern("unless"))
