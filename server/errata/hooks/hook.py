"""One event while it is being answered."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from errata.budget import Deadline
from errata.checks import calls
from errata.checks.action import Action
from errata.checks.surroundings import action_of
from errata.clients import messages
from errata.clients.client import Client
from errata.clients.event import Event
from errata.clients.reply import Reply
from errata.lazy import lazy_property
from errata.memory import Memory
from errata.records.record import KINDS, Kind
from errata.search.match import Match
from errata.session.conversation import Conversation
from errata.session.deliveries import Delivered
from errata.snapshot import Snapshot
from errata.store.project import Project
from errata.store.provenance import Provenance
from errata.wording import cautions, notices

_PARSING_SECONDS = 0.5
_MOST_CHECKS_NAMED = 3
# Other events of the session take milliseconds. Behind one that is stuck, a record may be sent twice.
_SESSION_SECONDS = 0.25


@dataclass
class Hook:
    """Handlers read the event and fill in the reply. What only some of them need is found on first use."""

    client: Client
    event: Event
    memory: Memory
    """That of the place where the event happens."""
    conversation: Conversation
    deadline: Deadline
    """For reading and indexing a backlog."""
    reply: Reply = field(default_factory=Reply)

    @property
    def project(self) -> Project:
        return self.memory.project

    @lazy_property
    def snapshot(self) -> Snapshot:
        """One look at the files serves the whole event."""
        name = self.event.hook_event_name
        # A prompt can recall only what there is still time to index.
        deadline = self.deadline.halfway() if name == "UserPromptSubmit" else self.deadline
        return self.memory.snapshot(deadline, only_binding=name == "PreToolUse")

    @property
    def cwd(self) -> str:
        return self.event.cwd or str(self.project.root or self.project.settings.start)

    @lazy_property
    def call(self) -> calls.Call:
        return calls.understand(self.event.tool_name, self.event.tool_input, self.cwd, _PARSING_SECONDS)

    @lazy_property
    def action(self) -> Action:
        """The call as checks see it, without the conversation's history."""
        return action_of(self.call, self.project)

    @lazy_property
    def typed(self) -> str:
        """The prompt, without what a host adds."""
        return messages.typed(self.event.prompt)

    @lazy_property
    def provenance(self) -> Provenance:
        return Provenance(self.project, self.client.instruction_files)

    @lazy_property
    def delivered(self) -> Delivered:
        """Takes the session's lock, so a check does not ask for it before its verdict."""
        self.conversation.lock(Deadline.after(_SESSION_SECONDS))
        return Delivered(self.conversation)

    def recall(self, query: str, limit: int, floor: float, kinds: Sequence[Kind] = KINDS) -> list[Match]:
        return self.memory.recall(
            query, limit, kinds=kinds, floor=floor, snapshot=self.snapshot, deadline=self.deadline
        )

    def report_problems(self) -> None:
        """Checks that are off are named first, so that no lesser problem hides them."""
        file_problems = self.snapshot.file_problems
        off = [*(each for each in file_problems if each.stops_a_check), *self.snapshot.rulebook.problems]
        for problem in off[:_MOST_CHECKS_NAMED]:
            self.reply.tell_once(cautions.broken_check(self.project, problem))
        rest = [*off[_MOST_CHECKS_NAMED:], *(each for each in file_problems if not each.stops_a_check)]
        if rest:
            self.reply.tell_once(notices.problems_notice(self.project, rest))
