"""What a call of one of our tools saved, left for the hook after that call, which may be another process."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from errata.session.state import checksum
from errata.store.journal import Journal


class Receipt(NamedTuple):
    file: str
    replaced: bool


def leave(journal: Journal, tool: str, arguments: Mapping[str, Any], receipt: Receipt | None) -> None:
    """None takes away what an earlier call with the same arguments left."""
    journal.update_session(_call(tool, arguments), {"receipt": receipt})


def collect(journal: Journal, tool: str, arguments: Mapping[str, Any]) -> Receipt | None:
    found = journal.session(_call(tool, arguments)).get("receipt")
    if found is None:
        return None
    leave(journal, tool, arguments, None)
    return Receipt(*found)


def _call(tool: str, arguments: Mapping[str, Any]) -> str:
    # A tool call does not say which session it belongs to.
    return f"{tool} {checksum(json.dumps(arguments, sort_keys=True))}"
