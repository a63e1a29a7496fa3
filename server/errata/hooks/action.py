"""The records that come with a tool call."""

import json

from errata.hooks.hook import Hook
from errata.session import selection
from errata.wording import unasked

_MOST_FILES = 20


def before_tool(hook: Hook) -> None:
    """Those whose `paths` name a file that the call reads or writes."""
    if not hook.snapshot.with_paths:
        return
    files = [*hook.call.writes, *hook.call.reads][:_MOST_FILES]
    paths = [path for path in map(hook.project.relative, files) if path]
    if records := selection.naming(hook.snapshot.with_paths, paths):
        chosen, left_out = selection.for_files(
            records, hook.delivered, selection.BUDGET - unasked.FILE_OVERHEAD
        )
        hook.deliver(chosen, unasked.with_file(", ".join(paths), chosen, left_out))


def after_failure(hook: Hook) -> None:
    event = hook.event
    if event.is_interrupt or event.own_tool:
        return
    call = (
        event.input_text("command") or f"{event.tool_name} {json.dumps(event.tool_input, ensure_ascii=False)}"
    )
    chosen = selection.for_failure(hook.recall, hook.delivered, call, event.error)
    hook.deliver(chosen, unasked.with_failure(chosen))
