"""The evaluation sets, all model-written and model-labelled."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DATA = Path(__file__).parent / "data"

Row = dict[str, Any]

_TOOLS = {
    "rule": "add_rule",
    "decision": "record_decision",
    "lesson": "log",
    "context": "set_project_context",
}


@dataclass(frozen=True)
class Prompt:
    text: str
    relevant: frozenset[str]
    is_small_talk: bool
    is_held_out: bool
    """Parameters were chosen on every other prompt; this is one of the rest."""


def rows(name: str) -> list[Row]:
    return rows_at(DATA / name)


def rows_at(file: Path) -> list[Row]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def records(name: str, *, when: bool = True) -> list[Row]:
    return [{k: v for k, v in row.items() if when or k != "when"} for row in rows(f"{name}/records.jsonl")]


def prompts(name: str) -> list[Prompt]:
    return [
        Prompt(row["prompt"], frozenset(row["relevant"]), row.get("none_kind") == "chat", bool(index % 2))
        for index, row in enumerate(rows(f"{name}/prompts.jsonl"))
    ]


def saving_call(record: Row) -> tuple[str, Row]:
    """The tool and the arguments with which an agent would save the record."""
    renamed = {"user_wanted" if key == "what_user_wanted" else key: value for key, value in record.items()}
    return _TOOLS[record["kind"]], {
        key: value for key, value in renamed.items() if key not in ("key", "kind")
    }


def text_of(record: Row) -> str:
    """What a tool that knows nothing of `when` would index."""
    labels = ("key", "kind", "category", "decision")
    return ". ".join(value for key, value in record.items() if isinstance(value, str) and key not in labels)
