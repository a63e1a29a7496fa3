"""Values out of another tool's JSON, each refused with its name if it has the wrong shape."""

import json
from collections.abc import Mapping
from typing import Any

from errata.errors import ErrataError
from errata.records.document import Unreadable, decode


def json_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise Unreadable(error.lineno, f"this is not JSON ({error.msg}); correct it") from None
    except (RecursionError, ValueError):
        raise ErrataError("this JSON is nested too deeply, or has too long a number; correct it") from None
    if not isinstance(value, dict):
        raise ErrataError("this is not a JSON object; write it between { and }")
    return value


def json_file(data: bytes) -> dict[str, Any]:
    return json_object(decode(data).text)


def text_at(values: Mapping[str, Any], key: str) -> str:
    value = values.get(key)
    if isinstance(value, dict | list | bool):
        raise ErrataError(f"`{key}` is not text; put it in quotes")
    return "" if value is None else str(value)


def list_at(values: Mapping[str, Any], key: str) -> list[Any]:
    value = values.get(key)
    if isinstance(value, list):
        return value
    return [value] if value else []


def texts_at(values: Mapping[str, Any], key: str) -> tuple[str, ...]:
    texts = (text_at({key: item}, key) for item in list_at(values, key))
    return tuple(text for text in texts if text)


def as_object(value: Any, name: str) -> dict[str, Any]:
    if value is not None and not isinstance(value, dict):
        raise ErrataError(f"{name} is not a JSON object; write it between {{ and }}")
    return value or {}
