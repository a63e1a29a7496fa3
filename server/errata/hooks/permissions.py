"""Which calls of Errata's own tools need no permission prompt."""

from collections.abc import Mapping
from typing import Any

from errata.checks import recipes
from errata.drafting import placed
from errata.errors import ErrataError
from errata.hooks.hook import Hook
from errata.records.masking import mask
from errata.records.record import Record
from errata.search.queries import earlier_version
from errata.snapshot import Snapshot
from errata.store.project import Project
from errata.tools import TOOLS

HARMLESS = "Errata: this only reads, or adds one project record that is easy to undo."
_ADDING = ("record_decision", "add_rule", "log", "set_project_context")


def approve_if_harmless(hook: Hook) -> None:
    if hook.reply.permission or not hook.client.can_approve:
        return
    if is_harmless(hook.project, hook.snapshot, hook.event.own_tool, hook.event.tool_input):
        hook.reply.permission, hook.reply.reason = "allow", HARMLESS


def is_harmless(project: Project, snapshot: Snapshot, tool: str, sent: Mapping[str, Any]) -> bool:
    if tool not in TOOLS:
        return False
    try:
        arguments = TOOLS[tool].accept(sent)
    except ErrataError:
        # The call will be refused, and change nothing.
        return TOOLS[tool].read_only or tool in _ADDING
    if tool == "add_rule" and (arguments.get("dry_run") or arguments.get("recipe") == recipes.LIST):
        return True
    if project.settings.ask and tool in _ADDING:
        return False
    match tool:
        case "prune_rules":
            return bool(arguments.get("dry_run", True))
        case "report":
            return not (arguments.get("save", True) or arguments.get("patterns"))
        case _ if tool not in _ADDING:
            return TOOLS[tool].read_only
    reaches_further = arguments.get("always", "rule" in arguments) or arguments.get("scope") == "global"
    if reaches_further or arguments.keys() & {"checks", "recipe", "supersedes"} or not project.root:
        return False
    if tool == "set_project_context":
        draft = placed(
            project, Record("context", mask(arguments["title"]), scope=arguments.get("scope", "project"))
        )
        return earlier_version(snapshot, draft) is None
    return True
