"""Checks at the hook events: before a tool call, and when the agent wants to stop."""

from collections.abc import Sequence

from errata.checks import waivers
from errata.checks.action import Action
from errata.checks.calls import Call
from errata.checks.check import Finding
from errata.checks.judge import Verdict, judge
from errata.checks.surroundings import OnDisk, action_of
from errata.errors import ErrataError
from errata.hooks import guard, tracking
from errata.hooks.hook import Hook
from errata.records.record import Record
from errata.session.obligations import Obligations, Stops
from errata.session.progress import Progress
from errata.store.journal import Type
from errata.wording import verdicts

# Seconds of the processor's time.
_JUDGING = 0.8


class Enforcement:
    def __init__(self, hook: Hook) -> None:
        self._hook = hook
        self._event = hook.event
        self._reply = hook.reply
        self._obligations = Obligations(hook.conversation, hook.project)

    def allow(self, names: Sequence[str]) -> None:
        """The user has typed /errata:allow."""
        if self._obligations.is_scheduled(self._event.prompt):
            self._say_to_both([verdicts.SCHEDULED])
            return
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
        usage = f"name the rule, as in {self._hook.client.allow_command} r-7k3m9q"
        self._say_to_both(lines or [verdicts.not_lifted(usage)])

    def at_prompt(self) -> None:
        stops = self._hook.conversation.shared(Stops)
        if stops.held_back:
            self._reply.context.append(stops.held_back)
            stops.held_back = ""

    def before_tool(self) -> None:
        tracking.look_into_packages(self._hook)
        if self._hook.snapshot.rulebook.rules:
            self._judge_call()

    def _judge_call(self) -> None:
        hook, event = self._hook, self._event
        if event.own_tool:
            touched = guard.by_tool(hook.snapshot, hook.memory.trash, event.own_tool, event.tool_input)
            self._answer_call([], touched, [])
            return
        if self._is_allow_command(event.input_text("prompt")):
            self._reply.permission, self._reply.reason = "deny", verdicts.ONLY_THE_USER
            return
        action = action_of(hook.call, hook.project, hook.conversation.shared(Progress))
        findings = self._attempt(action)
        touched = guard.by_call(hook.project, hook.snapshot, hook.memory.trash, hook.call)
        if hook.call.is_cut_short:
            self._reply.tell_once(verdicts.TOO_LARGE)
        if event.tool_name == "PowerShell":
            self._reply.tell_once(verdicts.POWERSHELL)
        self._answer_call(findings, touched, self._waived_by(action))

    def at_stop(self) -> None:
        hook, event = self._hook, self._event
        tracking.look_into_changed_packages(hook)
        crons = (cron.get("prompt") for cron in event.session_crons if isinstance(cron, dict))
        self._obligations.note_scheduled(prompt for prompt in crons if isinstance(prompt, str))
        action = Action(
            hook.project.branch(),
            reply=event.last_assistant_message,
            folder=hook.project.relative(hook.cwd),
            ends_turn=True,
            history=hook.conversation.shared(Progress),
        )
        findings = [*self._attempt(action), *self._left_by_commands(action.branch)]
        due = self._obligations.to_send_back(findings, continuing=event.stop_hook_active)
        lesser = [finding for finding in findings if finding not in due and finding.check.action != "hold"]
        if due:
            self._reply.send_back = verdicts.sent_back(due, lesser)
            self._reply.notices.append(verdicts.stopped_notice(due, hook.client.allow_command))
        else:
            tracking.end_turn(hook)
        if lesser and not due:
            # Anything said to the agent now would start another turn.
            hook.conversation.shared(Stops).held_back = verdicts.warned(lesser)
            self._reply.notices.append(verdicts.warned_notice(lesser))
        self._record(due, lesser)

    def _answer_call(
        self, findings: Sequence[Finding], touched: Sequence[Record], waived: Sequence[Record]
    ) -> None:
        reply, obligations = self._reply, self._obligations
        holds = _with_action(findings, "hold")
        stopping = _with_action(findings, "block")
        asking, warning = _with_action(findings, "ask"), _with_action(findings, "warn")
        # Behind a block, a hold is kept for the next try.
        if not stopping:
            stopping = [finding for finding in holds if not obligations.was_held(finding)]
            obligations.hold(stopping)
        if stopping:
            reply.permission, reply.reason = "deny", verdicts.stopped(stopping)
            reply.notices.append(verdicts.stopped_notice(stopping, self._hook.client.allow_command))
        elif asking or touched or waived:
            self._ask(verdicts.question(asking, touched, waived))
        if asking or warning:
            reply.context.append(verdicts.warned([*asking, *warning]))
        if warning:
            reply.notices.append(verdicts.warned_notice(warning))
        self._record(stopping, [*asking, *warning])

    def _left_by_commands(self, branch: str) -> list[Finding]:
        """The breaches that a command wrote, and that are still there."""
        by_command, in_all = tracking.rewritten(self._hook)
        if not in_all:
            return []
        verdict = self._judge(Action(branch, changes=by_command), every=True)
        written = set(map(_identity, [*verdict.findings, *verdict.waived]))
        if not written:
            return []
        # A line may have come from a file that was changed by an edit.
        paths, history = {change.path for change in in_all}, self._hook.conversation.shared(Progress)
        earlier = OnDisk(Call(self._hook.cwd), self._hook.project, history).earlier_changes()
        others = [change for change in earlier if change.path not in paths]
        verdict = self._judge(Action(branch, changes=[*in_all, *others], ends_turn=True), every=True)
        # Nobody was asked about a waiver that a script wrote.
        unasked = self._waived_by(Action(changes=by_command))
        present = [*verdict.findings, *(each for each in verdict.waived if each.check.rule in unasked)]
        return [finding for finding in present if _identity(finding) in written]

    def _waived_by(self, action: Action) -> list[Record]:
        checks = self._obligations.in_force(self._hook.snapshot.rulebook.checks)
        return waivers.written(checks, action.changes)

    def _is_allow_command(self, prompt: str) -> bool:
        client, prompt = self._hook.client, prompt.lstrip()
        return prompt.startswith(client.allow_command) or client.rules_to_lift(prompt) is not None

    def _ask(self, question: str) -> None:
        client, reply = self._hook.client, self._reply
        if client.can_ask:
            reply.permission, reply.reason = "ask", question
        else:
            reply.permission, reply.reason = "deny", verdicts.cannot_ask(question, client.allow_command)

    def _attempt(self, action: Action) -> list[Finding]:
        verdict = self._judge(action)
        for rule, complied in self._obligations.attempted(verdict.judged, verdict.findings):
            self._reply.note("complied" if complied else "persisted", [rule])
        return verdict.findings

    def _judge(self, action: Action, *, every: bool = False) -> Verdict:
        checks = self._obligations.in_force(self._hook.snapshot.rulebook.checks)
        verdict = judge(checks, action, _JUDGING, every=every)
        for check in verdict.timed_out[:3]:
            self._reply.tell_once(verdicts.timed_out(check))
        return verdict

    def _record(self, stopping: Sequence[Finding], lesser: Sequence[Finding]) -> None:
        for finding in verdicts.one_for_each_rule([*stopping, *lesser]):
            type: Type = "blocked" if finding in stopping else "warned"
            self._reply.note(type, [finding.check.rule], verdicts.evidence(finding))

    def _say_to_both(self, lines: Sequence[str]) -> None:
        self._reply.context += lines
        self._reply.notices += lines


def _with_action(findings: Sequence[Finding], action: str) -> list[Finding]:
    return [finding for finding in findings if finding.check.action == action]


def _identity(finding: Finding) -> tuple[str, str, str]:
    return finding.check.key, finding.subject.path, finding.subject.text.strip()
