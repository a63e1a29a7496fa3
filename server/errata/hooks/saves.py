"""Tells the user what one of our tools saved, and how to undo it."""

from errata.hooks.hook import Hook
from errata.records.display import one_line
from errata.session import receipts
from errata.session.deliveries import Delivery
from errata.store.catalog import NoSuchRecord
from errata.wording import cautions, notices, phrases


def after_tool(hook: Hook) -> None:
    event, program = hook.event, hook.project.settings.command
    if not event.own_tool:
        return
    receipt = receipts.collect(hook.memory.journal, event.own_tool, event.tool_input)
    if receipt is None:
        return
    try:
        record = hook.snapshot.at(receipt.file)
    except NoSuchRecord:
        return
    if receipt.replaced:
        verb, undo = "updated", phrases.shell_command(program, "restore", record.id)
    elif event.through_plugin:
        verb, undo = "saved", f"/errata:forget {one_line(record.id)}"
    else:
        verb, undo = "saved", phrases.shell_command(program, "forget", record.id)
    hook.reply.notices.append(notices.saved_notice(record, verb, undo))
    for caution in cautions.never_committed(hook.project, [record]):
        hook.reply.tell_once(notices.warning_notice(caution))
    # The agent has just written it.
    hook.delivered.remember([Delivery.full(record)])
