"""The briefing: what an agent is told whenever its context is new."""

from errata.hooks.hook import Hook
from errata.session import briefing, trail
from errata.wording import notices, unasked

# At one briefing; a larger store is taken in over several.
_MOST_WATCHED = 2000


def at_session_start(hook: Hook) -> None:
    if hook.event.source != "resume" or not hook.delivered.is_briefed:
        brief(hook)


def brief(hook: Hook) -> None:
    journal, reply, records = hook.memory.journal, hook.reply, hook.snapshot.open
    usage = journal.usage("repeated", "watched")
    untold = [record for record in records if not hook.provenance.already_told(record)]
    chosen = briefing.brief(untold, usage, unasked.BRIEFING_OVERHEAD + reply.size)
    hook.delivered.start_afresh(chosen.standing + chosen.others)
    told = {
        each.record.id: "always: true" if each.record.always else ""
        for each in chosen.standing + chosen.others
    }
    trail.leave(hook.conversation, hook.project, trail.HookMoment("briefing", told=told))
    reply.context += unasked.briefing(chosen)
    reply.note("briefed", [each.record for each in chosen.standing + chosen.others])
    unwatched = [each for each in records if each.kind == "rule" and not usage.of(each, "watched").count]
    reply.note("watched", unwatched[:_MOST_WATCHED])
    if chosen.standing_left_out:
        reply.tell_once(notices.crowded_notice(chosen.standing_left_out))
    if hook.event.hook_event_name != "SubagentStart":
        journal.expire()
