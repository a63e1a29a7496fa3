"""Checks at the hook events: before a tool call, after it, and when the agent wants to stop."""

from collections.abc import Sequence
from functools import cached_property

from errata.agent import guard, verdicts
from errata.agent.events import Event
from errata.agent.reply import Reply
from errata.checks import calls
from errata.checks.check import Check
from errata.checks.judge import Action, Finding, judge
from errata.checks.replies import prose
from errata.errors import ErrataError
from errata.journal import Type
from errata.memory import Memory
from errata.session.conduct import Conduct
from errata.session.conversation import Conversation

# Seconds of work. Together they leave room within the hook's deadline.
_PARSING, _JUDGING = 0.5, 0.8
_HELD_BACK = "held back"


class Enforcement:
    def __init__(self, memory: Memory, conversation: Conversation, event: Event, reply: Reply) -> None:
        self._memory = memory
        self._conversation = conversation
        self._event = event
        self._reply = reply
        self._conduct = Conduct(conversation)

    @cached_property
    def call(self) -> calls.Call:
        event, project = self._event, self._memory.project
        cwd = event.cwd or str(project.root or project.settings.start)
        return calls.understand(event.tool_name, event.tool_input, cwd, _PARSING)

    def allow(self, names: Sequence[str]) -> None:
        """The user has typed /errata:allow."""
        shelf, lines = self._memory.shelf(), []
        for index, name in enumerate(names[:10]):
            try:
                rule = shelf.get(name, prefix=index == 0)
            except ErrataError as error:
                # Whatever follows the ids is meant for the agent.
                lines += [verdicts.not_lifted(str(error))] * (index == 0)
                break
            if rule.checks:
                self._conduct.lift(rule)
                self._reply.note("lifted", [rule])
            lines.append(verdicts.lifted(rule))
        lines = lines or [verdicts.not_lifted("name the rule, as in /errata:allow r-7k3m9q")]
        self._reply.context += lines
        self._reply.notices += lines

    def at_prompt(self) -> None:
        if warning := self._conversation.get(_HELD_BACK):
            self._reply.context.append(warning)
            self._conversation.set(_HELD_BACK, None)

    def before_tool(self) -> None:
        event, reply, rulebook = self._event, self._reply, self._memory.rulebook()
        if not rulebook.rules:
            return
        if event.own_tool:
            findings, touched = [], guard.by_tool(self._memory, event.own_tool, event.tool_input)
        else:
            findings = self._judge(self.call.action(self._memory.project))
            touched = guard.by_call(self._memory, self.call)
        if self.call.is_cut_short:
            self._reply.tell_once(verdicts.TOO_LARGE)
        if event.tool_name == "PowerShell":
            self._reply.tell_once(verdicts.POWERSHELL)

        blocking, asking = (_with_action(findings, action) for action in ("block", "ask"))
        if blocking:
            reply.permission, reply.reason = "deny", verdicts.blocked(blocking)
            reply.notices.append(verdicts.blocked_notice(blocking))
        elif asking or touched:
            reply.permission, reply.reason = "ask", verdicts.question(asking, touched)
        if lesser := [finding for finding in findings if finding not in blocking]:
            reply.context.append(verdicts.warned(lesser))
        if warning := _with_action(findings, "warn"):
            reply.notices.append(verdicts.warned_notice(warning))
        self._record(blocking, lesser)

    def after_tool(self, *, succeeded: bool) -> None:
        checks = self._memory.rulebook().of({"finish"})
        if checks and (succeeded or self._event.tool_name in calls.SHELL_TOOLS):
            # A command in the background has only been started.
            finished = succeeded and not self._event.tool_input.get("run_in_background")
            self._conduct.account_for(self.call, checks, self._memory.project, succeeded=finished)

    def at_stop(self) -> None:
        rulebook, branch = self._memory.rulebook(), self._memory.project.branch()
        reply = prose(self._event.last_assistant_message) if rulebook.of({"reply"}) else ""
        due = self._conduct.in_force(rulebook.of({"finish"}))
        findings = self._judge(Action(branch, reply=reply), due, list(self._conduct.debts(due, branch)))
        blocking = _with_action(findings, "block")
        if blocking and self._conduct.may_send_back(continuing=self._event.stop_hook_active):
            self._reply.send_back = verdicts.sent_back(findings)
            self._reply.notices.append(verdicts.blocked_notice(blocking))
            self._record(blocking, [finding for finding in findings if finding not in blocking])
        elif findings:
            # Anything said to the agent now would start another turn.
            self._conversation.set(_HELD_BACK, verdicts.warned(findings))
            self._reply.notices.append(verdicts.warned_notice(findings))
            self._conduct.write_off(findings)
            self._record([], findings)

    def _judge(
        self, action: Action, due: Sequence[Check] = (), debts: Sequence[Finding] = ()
    ) -> list[Finding]:
        checks = self._conduct.in_force(self._memory.rulebook().of(action.targets))
        verdict = judge(checks, action, _JUDGING)
        for check in verdict.timed_out[:3]:
            self._reply.tell_once(verdicts.timed_out(check))
        findings = [*verdict.findings, *debts]
        for rule, complied in self._conduct.attempted([*checks, *due], findings):
            self._reply.note("complied" if complied else "persisted", [rule])
        return findings

    def _record(self, blocking: Sequence[Finding], lesser: Sequence[Finding]) -> None:
        for finding in verdicts.one_for_each_rule([*blocking, *lesser]):
            type: Type = "blocked" if finding in blocking else "warned"
            self._reply.note(type, [finding.check.rule], verdicts.evidence(finding))


def _with_action(findings: Sequence[Finding], action: str) -> list[Finding]:
    return [finding for finding in findings if finding.check.action == action]
