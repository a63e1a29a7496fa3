"""Answers hook events in time, whatever goes wrong. Each has its own thread, and waits for no other."""

import contextlib
import threading
from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future, InvalidStateError
from typing import Any

from errata.budget import Deadline
from errata.clients.client import Client
from errata.clients.event import Event
from errata.clients.registry import client_named
from errata.clients.reply import Reply
from errata.errors import explain
from errata.hooks import dispatch, routing
from errata.hooks.hook import Hook
from errata.memory import Memory
from errata.session.conversation import Conversation
from errata.wording import notices

# Seconds until the action goes ahead without us. The client waits 20.
LONG_WAIT, SHORT_WAIT = 15.0, 2.0
# Seconds for a backlog of files or of indexing, before and after the model is loaded.
_FIRST_BACKLOG, _LATER_BACKLOG = 4.0, 0.5
# Their work is bounded in processor time. On a busy machine, a late verdict is better than none.
_JUDGED = ("PreToolUse", "Stop")


class Hooks:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._failed_in: set[str] = set()
        self._announced: deque[tuple[Event, Memory]] = deque(maxlen=32)

    def answer(self, raw: Mapping[str, Any]) -> dict[str, Any]:
        """The client's hook JSON. It never raises: a failure lets the action through."""
        if self._memory.settings.off:
            return {}
        client = client_named(raw.get("client"))
        event, is_warm = client.parse(raw), self._memory.ranker.is_warm
        is_judged = event.hook_event_name in _JUDGED
        seconds = SHORT_WAIT if is_warm and not is_judged else LONG_WAIT
        deadline = Deadline.after(_LATER_BACKLOG if is_warm else _FIRST_BACKLOG)
        # Cancelled when the time is up, unless the reply has been handed over by then.
        outcome: Future[Reply] = Future()

        def work() -> None:
            try:
                self._handle(client, event, deadline, outcome)
            except Exception as error:
                if not outcome.done():
                    _hand_over(outcome, self._crashed(event, error))

        worker = threading.Thread(target=work, name="errata-hook", daemon=True)
        worker.start()
        worker.join(seconds)
        if outcome.cancel():
            return client.render(
                event, self._failure(event, f"no answer in {seconds:g} s", is_news=is_judged)
            )
        return client.render(event, outcome.result())

    def memory_for(self, tool: str, arguments: Mapping[str, Any]) -> Memory:
        """A tool call has no working directory, but the event that announced it had."""
        announced = [pair for pair in reversed(self._announced.copy()) if pair[0].own_tool == tool]
        if not announced:
            return self._memory
        pair = next((pair for pair in announced if pair[0].tool_input == arguments), announced[0])
        self._announced.remove(pair)
        # An agent strays into packages, where a general rule would be saved too narrowly.
        place = pair[1].project
        if place.root is None or place.root == self._memory.project.root:
            return self._memory
        return self._memory.at(place.root) or self._memory

    def _handle(self, client: Client, event: Event, deadline: Deadline, outcome: Future[Reply]) -> None:
        memory = routing.by_event(self._memory, event)
        if event.hook_event_name == "PreToolUse" and event.own_tool:
            self._announced.append((event, memory))
        conversation = Conversation(memory.journal, event.session_id, event.agent_id)
        hook = Hook(client, event, memory, conversation, deadline)
        try:
            hook.event = client.complete_event(event, conversation)
            hook.memory = routing.by_content(hook)
            dispatch.handle(hook)
            routing.note_outcome(hook)
            hook.reply.notices += filter(conversation.first_time, hook.reply.lasting_notices)
            client.fit_reply(hook.event, hook.reply, conversation)
            if _hand_over(outcome, hook.reply):
                _keep(hook)
            else:
                # What the client has stopped waiting for was never delivered.
                conversation.save(only_facts=True)
        finally:
            conversation.unlock()

    def _crashed(self, event: Event, error: Exception) -> Reply:
        # `errata hook` is a new process for each event, so only the journal knows what the user was told.
        with contextlib.suppress(Exception):
            conversation = Conversation(self._memory.journal, event.session_id)
            if not conversation.first_time("failure"):
                return Reply()
            conversation.save()
        return self._failure(event, explain(error))

    def _failure(self, event: Event, reason: str, *, is_news: bool = False) -> Reply:
        # A call that goes unchecked for lack of time is named each time.
        if event.session_id in self._failed_in and not is_news:
            return Reply()
        self._failed_in.add(event.session_id)
        return Reply(notices=[notices.failure_notice(reason, self._memory.settings.command)])


def _hand_over(outcome: Future[Reply], reply: Reply) -> bool:
    try:
        outcome.set_result(reply)
    except InvalidStateError:
        return False
    return True


def _keep(hook: Hook) -> None:
    """Journal a reply that was ready in time."""
    for note in hook.reply.notes:
        hook.memory.journal.note(*note)
    for mark in hook.reply.marks:
        hook.memory.journal.mark(*mark)
    warnings = map(notices.warning_notice, hook.memory.take_warnings())
    hook.reply.notices += filter(hook.conversation.first_time, warnings)
    hook.conversation.save()
