"""Which calls of Errata's own tools need no permission prompt."""

from collections.abc import Mapping
from typing import Any

from errata.agent.tools import TOOLS
from errata.drafting import placed
from errata.errors import ErrataError
from errata.memory import Memory
from errata.records.masking import mask
from errata.records.record import Record
from errata.search.queries import earlier_version

HARMLESS = "Errata: this only reads, or adds one project record that is easy to undo."
_ADDING = ("record_decision", "add_rule", "log", "set_project_context")


def saves(tool: str) -> bool:
    return tool in (*_ADDING, "revise")


def is_harmless(memory: Memory, tool: str, sent: Mapping[str, Any]) -> bool:
    if tool not in TOOLS:
        return False
    try:
        arguments = TOOLS[tool].accept(sent)
    except ErrataError:
        # The call will be refused, and change nothing.
        return TOOLS[tool].read_only or tool in _ADDING
    match tool:
        case "prune_rules":
            return bool(arguments.get("dry_run", True))
        case "report":
            return not (arguments.get("save", True) or arguments.get("patterns"))
        case _ if tool not in _ADDING:
            return TOOLS[tool].read_only
    reaches_further = arguments.get("always", "rule" in arguments) or arguments.get("scope") == "global"
    if reaches_further or arguments.keys() & {"checks", "supersedes"} or not memory.project.root:
        return False
    if tool == "set_project_context":
        draft = placed(memory.project, Record("context", mask(arguments["title"])))
        return earlier_version(memory.shelf(), draft) is None
    return True
