"""A typed function as a tool: a lean schema for the model, and patience with how models call.

The SDK's generated schemas are twice as long, and its validation errors do not say what to send instead.
"""

import inspect
import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, get_args, get_origin

from errata.budget import Deadline
from errata.errors import ErrataError, explain
from errata.memory import Memory, Saved
from errata.records.display import excerpt
from errata.records.document import MAX_FILE
from errata.records.record import canonical
from errata.records.validation import leaves, size_of
from errata.session import receipts

Texts = Sequence[str]
Object = Mapping[str, Any]
Objects = Sequence[Object]

_SHAPES: Mapping[Any, tuple[Object, str]] = {
    str: ({"type": "string"}, "text"),
    int: ({"type": "integer"}, "a whole number"),
    float: ({"type": "number"}, "a number"),
    bool: ({"type": "boolean"}, "true or false"),
    Texts: ({"type": "array", "items": {"type": "string"}}, "a list of strings"),
    Object: ({"type": "object"}, "an object"),
    Objects: ({"type": "array", "items": {"type": "object"}}, "a list of objects"),
}
_CODE = re.compile(r"(?s)```.*?```|`[^`\n]*`")


@dataclass(frozen=True)
class About:
    """What a parameter's type leaves unsaid."""

    description: str = ""
    choices: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each value, with its other spellings."""
    least: float = 0
    most: float = math.inf
    items: "Signature | None" = None
    """What each object in a list holds."""


def tool_deadline() -> Deadline:
    """While a large store is first indexed, a tool answers from what is there by then."""
    return Deadline.after(4.0)


def one_of(*choices: str, description: str = "") -> About:
    return About(description, dict.fromkeys(choices, ()))


@dataclass(frozen=True)
class Parameter:
    name: str
    shape: Any
    about: About
    default: Any

    @property
    def schema(self) -> dict[str, Any]:
        about = self.about
        extras = {
            "description": about.description,
            "enum": list(about.choices),
            "items": about.items and about.items.schema,
        }
        return {**_SHAPES[self.shape][0], **{key: value for key, value in extras.items() if value}}

    @property
    def wanted(self) -> str:
        about, words = self.about, _SHAPES[self.shape][1]
        if about.choices:
            return f"one of {', '.join(about.choices)}"
        if self.shape in (int, float):
            return f"{words}, {about.least:g} {'or more' if about.most == math.inf else f'to {about.most:g}'}"
        return words

    def accept(self, sent: Any) -> Any:
        """The value in its proper type, or None if it is as good as omitted."""
        if is_empty(sent if self.shape is str else _decoded(sent)):
            return None
        value, about = converted(sent, self.shape), self.about
        if about.choices:
            value = canonical(str(value), about.choices)
        elif self.shape in (int, float):
            value = value if value is not None and about.least <= value <= about.most else None
        if value is None:
            shown = excerpt(json.dumps(sent, ensure_ascii=False), 60)
            raise ErrataError(f"Send `{self.name}` as {self.wanted}, not {shown}.")
        return list(map(about.items.accept, value)) if about.items else value


class Signature:
    """The parameters of a function or a dataclass, as a model is to send them."""

    def __init__(self, declaration: Callable[..., object], name: str) -> None:
        self._name = name
        self.parameters: dict[str, Parameter] = {}
        for each in inspect.signature(declaration).parameters.values():
            hint = each.annotation
            shape, about = get_args(hint) if get_origin(hint) is Annotated else (hint, "")
            if shape is not Memory:
                shape, about = (
                    bool if shape == bool | None else shape,
                    About(about) if isinstance(about, str) else about,
                )
                self.parameters[each.name] = Parameter(each.name, shape, about, each.default)
        self.required = [
            name for name, each in self.parameters.items() if each.default is inspect.Parameter.empty
        ]

    @property
    def schema(self) -> dict[str, Any]:
        properties = {name: parameter.schema for name, parameter in self.parameters.items()}
        return {"type": "object", "properties": properties} | (
            {"required": self.required} if self.required else {}
        )

    def accept(self, sent: Object) -> dict[str, Any]:
        arguments = accept(self.parameters, sent, self._name)
        for name in self.required:
            if name not in arguments:
                parameter = self.parameters[name]
                hint = parameter.about.description
                meaning = hint and f": {hint[0].lower()}{hint[1:]}"
                raise ErrataError(f"{self._name} needs `{name}`. Send it as {parameter.wanted}{meaning}.")
        return arguments


@dataclass(frozen=True)
class SavedAnswer:
    """The answer of a tool that saves a record."""

    saved: Saved
    lines: Sequence[str]


class Tool(Signature):
    """The function takes the memory and then the model's arguments. Its docstring is the description."""

    def __init__(
        self,
        function: Callable[..., str | SavedAnswer],
        *,
        read_only: bool = False,
        destructive: bool = False,
        always_loaded: bool = False,
    ) -> None:
        super().__init__(function, function.__name__)
        self.name = function.__name__
        self.description = " ".join((function.__doc__ or "").split())
        self.read_only, self.destructive, self.always_loaded = read_only, destructive, always_loaded
        self._function = function

    def call(self, memory: Memory, sent: Object) -> str:
        if size_of(sent) > MAX_FILE:
            raise ErrataError(f"Nothing was done: {self.name} takes at most 1 MB of text. Send less.")
        try:
            answer = self._function(memory, **self.accept(sent))
        except (ErrataError, OSError) as error:
            # An error may quote an argument, or the name of a cloned file.
            raise ErrataError(excerpt(explain(error))) from error
        if isinstance(answer, str):
            return answer
        saved = answer.saved
        receipt = None if saved.repeat else receipts.Receipt(saved.record.file, saved.replaced)
        receipts.leave(memory.journal, self.name, sent, receipt)
        return "\n".join(answer.lines)


def accept(parameters: Mapping[str, Parameter], sent: Object, taker: str) -> dict[str, Any]:
    arguments = {}
    for name, value in sent.items():
        if name in parameters:
            arguments[name] = parameters[name].accept(value)
        elif not is_empty(value):
            raise ErrataError(f"{taker} takes no `{excerpt(name, 40)}`. Send only: {', '.join(parameters)}.")
    arguments = {name: value for name, value in arguments.items() if value is not None}
    for name, value in arguments.items():
        if isinstance(value, str) and (lost := _swallowed(value, name, parameters.keys() - arguments.keys())):
            raise ErrataError(
                f"Nothing was done: `{name}` ends in tool-call markup that holds `{lost}`."
                " Call again, and send them apart, as separate arguments."
            )
    return arguments


def is_empty(value: Any) -> bool:
    return all(leaf is None or (isinstance(leaf, str) and not leaf.strip()) for leaf in leaves(value))


def converted(value: Any, shape: Any) -> Any:
    if shape is str:
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            return value[0] if len(value) == 1 else "\n".join(f"- {item}" for item in value)
        return str(value) if isinstance(value, str | int | float) and not isinstance(value, bool) else None
    decoded = _decoded(value.lower() if shape is bool and isinstance(value, str) else value)
    if shape is Texts:
        items = decoded if isinstance(decoded, list) else [decoded if isinstance(decoded, str) else value]
        texts = [converted(item, str) for item in items if not is_empty(item)]
        return None if None in texts else texts
    if shape is Objects:
        items = list(map(_decoded, decoded)) if isinstance(decoded, list) else [decoded]
        filled = [item for item in items if not is_empty(item)]
        return filled if all(isinstance(item, dict) for item in filled) else None
    if shape in (int, float):
        is_number = isinstance(decoded, int | float) and not isinstance(decoded, bool) and abs(decoded) < 1e15
        return shape(decoded) if is_number and shape(decoded) == decoded else None
    return decoded if isinstance(decoded, bool if shape is bool else dict) else None


def _decoded(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def _swallowed(text: str, name: str, missing: set[str]) -> str:
    """The argument that a model wrote into this one, after closing it in its own call syntax."""
    if "<" not in text:
        return ""
    others = "|".join(sorted(missing)) or "(?!)"
    opens = r"""<(?:\w{{1,20}}:)?parameter name=["']({})["']>""".format
    closes = rf"</(?:\w{{1,20}}:)?(?:parameter|{name})>[\s\",]{{0,20}}"
    # The lost argument may be one that this tool does not take; the markup is no less a mistake.
    shapes = (
        closes + opens(r"\w{1,40}") + r"(?=\s*[\[{])",
        closes + opens(others),
        rf"{closes}<({others})>",
        rf"{opens(others)}\s*[\[{{]",
        rf"\n{opens(others)}",
    )
    found = re.search("|".join(shapes), _CODE.sub("", text))
    return found[found.lastindex or 0] if found else ""
