"""Checks at the hook events: before a tool call, after it, and when the agent wants to stop."""

from collections.abc import Sequence

from errata.checks import calls
from errata.checks.action import Action
from errata.checks.check import Finding
from errata.checks.judge import judge
from errata.errors import ErrataError
from errata.hooks import guard
from errata.hooks.hook import Hook
from errata.session.obligations import Obligations, Stops
from errata.store.journal import Type
from errata.wording import verdicts

# Seconds of the processor's time.
_JUDGING = 0.8


class Enforcement:
    def __init__(self, hook: Hook) -> None:
        self._hook = hook
        self._event = hook.event
        self._reply = hook.reply
        self._obligations = Obligations(hook.conversation)

    def allow(self, names: Sequence[str]) -> None:
        """The user has typed /errata:allow."""
        snapshot, lines = self._hook.snapshot, []
        for index, name in enumerate(names[:10]):
            try:
                rule = snapshot.get(name, prefix=index == 0)
            except ErrataError as error:
                # Whatever follows the ids is meant for the agent.
                if index == 0:
                    lines.append(verdicts.not_lifted(str(error)))
                break
            if rule.checks:
                self._obligations.lift(rule)
                self._reply.note("lifted", [rule])
            lines.append(verdicts.lifted(rule))
        lines = lines or [
            verdicts.not_lifted(f"name the rule, as in {self._hook.client.allow_command} r-7k3m9q")
        ]
        self._reply.context += lines
        self._reply.notices += lines

    def at_prompt(self) -> None:
        stops = self._hook.conversation.shared(Stops)
        if stops.held_back:
            self._reply.context.append(stops.held_back)
            stops.held_back = ""

    def before_tool(self) -> None:
        event, reply, rulebook = self._event, self._reply, self._hook.snapshot.rulebook
        if not rulebook.rules:
            return
        if event.own_tool:
            findings, touched = (
                [],
                guard.by_tool(self._hook.snapshot, self._hook.memory.trash, event.own_tool, event.tool_input),
            )
        else:
            findings = self._judge(self._hook.call.action(self._hook.project))
            touched = guard.by_call(
                self._hook.project, self._hook.snapshot, self._hook.memory.trash, self._hook.call
            )
        if self._hook.call.is_cut_short:
            self._reply.tell_once(verdicts.TOO_LARGE)
        if event.tool_name == "PowerShell":
            self._reply.tell_once(verdicts.POWERSHELL)

        blocking, asking = (_with_action(findings, action) for action in ("block", "ask"))
        if blocking:
            reply.permission, reply.reason = "deny", verdicts.blocked(blocking)
            reply.notices.append(verdicts.blocked_notice(blocking, self._hook.client.allow_command))
        elif asking or touched:
            self._ask(verdicts.question(asking, touched))
        if lesser := [finding for finding in findings if finding not in blocking]:
            reply.context.append(verdicts.warned(lesser))
        if warning := _with_action(findings, "warn"):
            reply.notices.append(verdicts.warned_notice(warning))
        self._record(blocking, lesser)

    def after_tool(self, *, succeeded: bool) -> None:
        checks = [check for check in self._hook.snapshot.rulebook.checks if check.target.required]
        if checks and (succeeded or self._event.tool_name in calls.SHELL_TOOLS):
            # A command in the background has only been started.
            finished = succeeded and not self._event.tool_input.get("run_in_background")
            self._obligations.account_for(self._hook.call, checks, self._hook.project, succeeded=finished)

    def at_stop(self) -> None:
        branch, reply = self._hook.project.branch(), self._event.last_assistant_message
        findings = self._judge(Action(branch, reply=reply, ends_turn=True, debts=self._obligations.debts))
        blocking = _with_action(findings, "block")
        if blocking and self._obligations.may_send_back(continuing=self._event.stop_hook_active):
            self._reply.send_back = verdicts.sent_back(findings)
            self._reply.notices.append(verdicts.blocked_notice(blocking, self._hook.client.allow_command))
            self._record(blocking, [finding for finding in findings if finding not in blocking])
        elif findings:
            # Anything said to the agent now would start another turn.
            self._hook.conversation.shared(Stops).held_back = verdicts.warned(findings)
            self._reply.notices.append(verdicts.warned_notice(findings))
            self._obligations.write_off(findings)
            self._record([], findings)

    def _ask(self, question: str) -> None:
        client, reply = self._hook.client, self._reply
        if client.can_ask:
            reply.permission, reply.reason = "ask", question
        else:
            reply.permission, reply.reason = "deny", verdicts.cannot_ask(question, client.allow_command)

    def _judge(self, action: Action) -> list[Finding]:
        checks = self._obligations.in_force(self._hook.snapshot.rulebook.checks)
        verdict = judge(checks, action, _JUDGING)
        for check in verdict.timed_out[:3]:
            self._reply.tell_once(verdicts.timed_out(check))
        findings = verdict.findings
        for rule, complied in self._obligations.attempted(verdict.judged, findings):
            self._reply.note("complied" if complied else "persisted", [rule])
        return findings

    def _record(self, blocking: Sequence[Finding], lesser: Sequence[Finding]) -> None:
        for finding in verdicts.one_for_each_rule([*blocking, *lesser]):
            type: Type = "blocked" if finding in blocking else "warned"
            self._reply.note(type, [finding.check.rule], verdicts.evidence(finding))


def _with_action(findings: Sequence[Finding], action: str) -> list[Finding]:
    return [finding for finding in findings if finding.check.action == action]
