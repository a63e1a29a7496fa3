"""What is done at each hook event."""

import contextlib
import json
import re
import shlex
from collections.abc import Sequence

from errata.agent import permissions, wording
from errata.agent.enforcement import Enforcement
from errata.agent.events import Event
from errata.agent.reply import Reply
from errata.insight import reminders
from errata.insight.feedback import is_feedback
from errata.memory import Memory
from errata.records.display import one_line
from errata.records.messages import dialog_reply, slash_command, typed
from errata.records.record import Problem
from errata.session import briefing, moments
from errata.session.conversation import Conversation, Delivery

_CANNOT_ASK = (
    "That is for the user to decide, so it was blocked. Ask them: they can do it themselves, or lift a check"
    " by typing `errata:allow ID`."
)
_DELEGATED = "delegated"
_MOST_FILES = 20
# At one briefing; a larger store is taken in over several.
_MOST_WATCHED = 2000
# The first line of the answer of a tool that saved something, bare or inside the client's JSON.
_SAVE = re.compile(r'(?:^|(?<!\\)")\[([^\[\]"]+)\] (?:[^"\\\n]|\\[^n])*?: (saved|updated)[.;]')


class Handler:
    def __init__(self, memory: Memory, conversation: Conversation, event: Event) -> None:
        self._memory = memory
        self._conversation = conversation
        self._event = event
        self._reply = Reply()
        self._enforcement = Enforcement(memory, conversation, event, self._reply)

    def reply(self) -> Reply:
        # This event comes after every step, and hardly ever needs the records.
        is_batch = self._event.hook_event_name == "PostToolBatch"
        with contextlib.nullcontext() if is_batch else self._memory.one_look():
            self._dispatch()
        if self._event.from_codex:
            self._suit_codex()
        return self._reply

    def _suit_codex(self) -> None:
        """Codex lacks our slash commands, and takes any decision but a denial for a failed hook."""
        reply, conversation = self._reply, self._conversation
        if reply.permission == "ask":
            reply.permission, reply.reason = "deny", f"{reply.reason}. {_CANNOT_ASK}"
        elif reply.permission == "allow":
            reply.permission = None
        report = f"`{self._memory.settings.command} report`"
        reply.notices = [
            notice.replace("/errata:allow", "errata:allow").replace("/errata:report", report)
            for notice in reply.notices
        ]
        # It hands a subagent its task as a prompt, which must not pass for the user's words.
        if self._event.hook_event_name == "SubagentStart":
            conversation.set(conversation.own(_DELEGATED), True)

    def _dispatch(self) -> None:
        match self._event.hook_event_name:
            case "UserPromptSubmit":
                self._prompt()
            case "SessionStart" if self._event.source == "resume" and self._conversation.is_briefed:
                pass
            case "SessionStart" | "SubagentStart":
                self._brief()
            case "PreToolUse":
                self._before_tool()
            case "PostToolUse":
                self._enforcement.after_tool(succeeded=True)
                self._after_tool()
            case "PostToolUseFailure":
                self._enforcement.after_tool(succeeded=False)
                self._after_failure()
            case "PostToolBatch":
                self._after_batch()
            case "Stop":
                self._enforcement.at_stop()

    def _prompt(self) -> None:
        conversation = self._conversation
        conversation.next_turn()
        text, is_users = typed(self._event.prompt), not conversation.get(conversation.own(_DELEGATED))
        if self._event.from_codex and text.startswith("errata:allow"):
            text = f"/{text}"
        command, request = slash_command(text)
        if command in ("errata:allow", "allow") and is_users:
            self._enforcement.allow(request.replace(",", " ").split())
        self._enforcement.at_prompt()
        if request and not command and is_users:
            self._listen(request)
        if not conversation.is_briefed:
            self._brief()
        if not command.startswith("errata:"):
            room = min(moments.BUDGET, briefing.CEILING - self._reply.size) - wording.PROMPT_OVERHEAD
            chosen = moments.for_prompt(self._memory, conversation, request, room)
            self._deliver(chosen, wording.with_prompt(chosen))
        self._report(self._memory.problems())
        self._remind()

    def _after_batch(self) -> None:
        responses = (call.get("tool_response") for call in self._event.tool_calls if isinstance(call, dict))
        if reply := "\n".join(
            filter(None, (dialog_reply(each) for each in responses if isinstance(each, str)))
        ):
            self._listen(reply)

    def _listen(self, message: str) -> None:
        """Only a nudge: whether there is a lesson in it is for the agent to say."""
        conversation = self._conversation
        noticed = not self._memory.settings.quiet and is_feedback(message)
        nudges = noticed and not conversation.get("just nudged")
        conversation.set("just nudged", nudges or None)
        if noticed:
            self._reply.marks.append(("noticed", message))
        if nudges:
            self._reply.context.append(wording.NUDGE)

    def _remind(self) -> None:
        count = len(self._memory.shelf().open)
        if not self._memory.settings.quiet and count != self._conversation.get("records counted"):
            self._conversation.set("records counted", count)
            if reminder := reminders.due(self._memory):
                self._reply.notices.append(wording.reminder_notice(reminder))
                self._reply.marks.append(("reminded", ""))

    def _brief(self) -> None:
        journal = self._memory.journal
        records, usage = self._memory.shelf().open, journal.usage("repeated", "watched")
        chosen = briefing.brief(records, usage, wording.BRIEFING_OVERHEAD + self._reply.size)
        self._conversation.start_afresh()
        self._conversation.remember(chosen.standing + chosen.others)
        self._reply.context += wording.briefing(chosen)
        self._reply.note("briefed", [each.record for each in chosen.standing + chosen.others])
        rules = (record for record in records if record.kind == "rule")
        self._reply.note(
            "watched", [rule for rule in rules if not usage.of(rule, "watched").count][:_MOST_WATCHED]
        )
        if chosen.standing_left_out:
            self._reply.tell_once(wording.crowded_notice(chosen.standing_left_out))
        journal.expire()

    def _before_tool(self) -> None:
        event, reply = self._event, self._reply
        self._enforcement.before_tool()
        if not event.own_tool:
            self._report(self._memory.rulebook().problems and self._memory.problems())
            self._for_files()
        elif not reply.permission and permissions.is_harmless(self._memory, event.own_tool, event.tool_input):
            reply.permission, reply.reason = "allow", permissions.HARMLESS

    def _for_files(self) -> None:
        if not (records := self._memory.shelf().with_paths):
            return
        call = self._enforcement.call
        if paths := list(
            filter(None, map(self._memory.project.relative, [*call.writes, *call.reads][:_MOST_FILES]))
        ):
            room = moments.BUDGET - wording.FILE_OVERHEAD
            chosen, left_out = moments.for_files(records, self._conversation, paths, room)
            self._deliver(chosen, wording.with_file(", ".join(paths), chosen, left_out))

    def _after_tool(self) -> None:
        if not self._event.own_tool or not (save := _SAVE.search(self._event.tool_response[:1000])):
            return
        if permissions.saves(self._event.own_tool) and (found := self._memory.shelf().find(save[1])):
            record, name = found[0], one_line(found[0].id)
            verb = "forget" if save[2] == "saved" else "restore"
            undo = f"{self._memory.settings.command} {verb} {shlex.quote(name)}"
            if verb == "forget" and self._event.through_plugin:
                undo = f"/errata:forget {name}"
            self._reply.notices.append(wording.saved_notice(record, save[2], undo))
            self._conversation.remember([Delivery.full(record)])

    def _after_failure(self) -> None:
        event = self._event
        if not (event.is_interrupt or event.own_tool):
            arguments = json.dumps(event.tool_input, ensure_ascii=False)
            call = event.input_text("command") or f"{event.tool_name} {arguments}"
            chosen = moments.for_failure(self._memory, self._conversation, call, event.error)
            self._deliver(chosen, wording.with_failure(chosen))

    def _deliver(self, deliveries: Sequence[Delivery], lines: list[str]) -> None:
        self._conversation.remember(deliveries)
        self._reply.context += lines
        self._reply.note("delivered", [delivery.record for delivery in deliveries])

    def _report(self, problems: Sequence[Problem]) -> None:
        if problems:
            self._reply.tell_once(wording.problems_notice(self._memory.project, problems))
