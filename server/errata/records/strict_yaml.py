"""The parts of a header that are left to a YAML parser. No alias or tag is ever followed."""

import json
import re
from typing import Any

import yaml

MAX_DEPTH = 32

# It gives every value as text, where others would rewrite `007`, `no` and `3.10`.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_FLAG_OR_NUMBER = re.compile(r"true|false|0|-?[1-9][0-9]{0,8}")


def load_scalar(text: str) -> str | None:
    """None if the text is anything but one well-formed scalar."""
    values = []
    try:
        for event in yaml.parse(text, Loader=_LOADER):
            if isinstance(event, yaml.ScalarEvent):
                values.append(str(event.value))
            elif isinstance(event, yaml.NodeEvent):
                return None
    except (yaml.YAMLError, ValueError):
        return None
    return values[0] if len(values) == 1 else None


def load_tree(text: str) -> Any:
    """Mappings, lists and text, with `true`, `false` and whole numbers. None if it is not well formed."""
    try:
        if _is_a_small_tree(text):
            return _value_of(yaml.compose(text, Loader=_LOADER))
    except (yaml.YAMLError, ValueError):
        pass
    return None


def _is_a_small_tree(text: str) -> bool:
    """Aliases and deep nesting let a few lines take all the memory, or the whole stack."""
    depth = 0
    for event in yaml.parse(text, Loader=_LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > MAX_DEPTH or isinstance(event, yaml.AliasEvent):
            return False
    return True


def _value_of(node: Any) -> Any:
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): _value_of(value) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [_value_of(item) for item in node.value]
    if not node.style and _FLAG_OR_NUMBER.fullmatch(node.value):
        return json.loads(node.value)
    return node.value
