"""The tools that the model sees."""

from errata.tools import browsing, recalling, reporting, saving, upkeep
from errata.tools.arguments import Tool

TOOLS = {
    tool.name: tool
    for tool in (
        Tool(recalling.recall_corrections, read_only=True, always_loaded=True),
        Tool(recalling.find_rules, read_only=True),
        Tool(saving.record_decision, always_loaded=True),
        Tool(saving.add_rule, always_loaded=True),
        Tool(saving.log, always_loaded=True),
        Tool(saving.set_project_context, destructive=True),
        Tool(recalling.get_project_context, read_only=True),
        Tool(browsing.list_memory, read_only=True),
        Tool(browsing.search, read_only=True),
        Tool(reporting.stats, read_only=True),
        Tool(upkeep.resolve, destructive=True),
        Tool(upkeep.forget, destructive=True),
        Tool(upkeep.prune_rules, destructive=True),
        Tool(upkeep.revise, destructive=True),
        Tool(reporting.report, destructive=True),
    )
}
