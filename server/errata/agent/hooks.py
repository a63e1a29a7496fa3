"""Answers hook events in time, whatever goes wrong."""

import contextlib
import os
import threading
from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future, InvalidStateError
from pathlib import Path
from typing import Any

from errata.agent import wording
from errata.agent.events import Event
from errata.agent.handlers import Handler
from errata.agent.reply import Reply
from errata.errors import explain
from errata.memory import Memory
from errata.session.conduct import FACTS
from errata.session.conversation import Conversation

# Seconds. The client waits 20; the first prompt may have a model to load.
COLD_DEADLINE, WARM_DEADLINE = 15.0, 2.0
_COLD_PATIENCE, _WARM_PATIENCE = 4.0, 0.5


class Hooks:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._lock = threading.Lock()
        self._failed_in: set[str] = set()
        self._announced: deque[tuple[Event, Memory]] = deque(maxlen=32)
        memory.patience = _COLD_PATIENCE

    def answer(self, raw: Mapping[str, Any]) -> dict[str, Any]:
        """Claude Code's hook JSON. It never raises: a failure lets the action through."""
        if self._memory.settings.off:
            return {}
        event, is_warm = Event.parse(raw), self._memory.engine.is_warm
        deadline, patience = (WARM_DEADLINE, _WARM_PATIENCE) if is_warm else (COLD_DEADLINE, _COLD_PATIENCE)
        # Cancelled at the deadline, unless the reply has been handed over by then.
        outcome: Future[Reply] = Future()

        def work() -> None:
            try:
                with self._lock:
                    self._handle(event, patience, outcome)
            except Exception as error:
                if not outcome.done():
                    _hand_over(outcome, self._crashed(event, error))

        worker = threading.Thread(target=work, name="errata-hook", daemon=True)
        worker.start()
        worker.join(deadline)
        reply = self._failure(event, f"no answer in {deadline:g} s") if outcome.cancel() else outcome.result()
        return reply.as_json(event.hook_event_name)

    def memory_for(self, tool: str, arguments: Mapping[str, Any]) -> Memory:
        """A tool call has no working directory, but the event that announced it had."""
        announced = [pair for pair in reversed(self._announced.copy()) if pair[0].own_tool == tool]
        if not announced:
            return self._memory
        pair = next((pair for pair in announced if pair[0].tool_input == arguments), announced[0])
        self._announced.remove(pair)
        return pair[1]

    def _handle(self, event: Event, patience: float, outcome: Future[Reply]) -> None:
        memory = self._worktree_of(event)
        if event.hook_event_name == "PreToolUse" and event.own_tool:
            self._announced.append((event, memory))
        memory.patience = patience
        conversation = Conversation(memory.journal, event.session_id, event.agent_id)
        reply = Handler(memory, conversation, event).reply()
        reply.notices += filter(conversation.first_time, reply.lasting_notices)
        if not _hand_over(outcome, reply):
            # What the client has stopped waiting for was never delivered, but what the agent did, it did.
            conversation.save(only=FACTS)
            return
        for note in reply.notes:
            memory.journal.note(*note)
        for mark in reply.marks:
            memory.journal.mark(*mark)
        warnings = map(wording.warning_notice, memory.take_warnings())
        reply.notices += filter(conversation.first_time, warnings)
        conversation.save()

    def _worktree_of(self, event: Event) -> Memory:
        places = [os.path.dirname(os.path.join(event.cwd, event.file))] if event.file else []
        found = (self._memory.at(Path(place)) for place in (*places, event.cwd) if os.path.isabs(place))
        return next(filter(None, found), self._memory)

    def _crashed(self, event: Event, error: Exception) -> Reply:
        # `errata hook` is a new process for each event, so only the journal knows what the user was told.
        with contextlib.suppress(Exception):
            conversation = Conversation(self._memory.journal, event.session_id)
            if not conversation.first_time("failure"):
                return Reply()
            conversation.save()
        return self._failure(event, explain(error))

    def _failure(self, event: Event, reason: str) -> Reply:
        if event.session_id in self._failed_in:
            return Reply()
        self._failed_in.add(event.session_id)
        return Reply(notices=[wording.failure_notice(reason, self._memory.settings.command)])


def _hand_over(outcome: Future[Reply], reply: Reply) -> bool:
    try:
        outcome.set_result(reply)
    except InvalidStateError:
        return False
    return True
