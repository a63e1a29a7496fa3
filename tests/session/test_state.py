from collections import Counter
from dataclasses import fields

import errata.hooks.runner  # noqa: F401
from errata.budget import Deadline
from errata.session.conversation import Conversation, Notices, Turns
from errata.session.deliveries import Sending, Sent
from errata.session.state import State


def test_no_two_states_share_a_row():
    names = Counter(each.name for kind in State.__subclasses__() for each in fields(kind))
    assert names["turn"] == 1
    assert [name for name, count in names.items() if count > 1] == []


def test_events_that_overlap_keep_each_others_changes(memory):
    first, second = (Conversation(memory.journal, "one") for _ in range(2))
    first.shared(Turns).turn += 1
    first.own(Sent).sent["a"] = Sending(1, in_full=True)
    second.shared(Turns)
    second.own(Sent).sent["b"] = Sending(0, in_full=False)
    first.save()
    second.save()
    later = Conversation(memory.journal, "one")
    assert later.turn == 1
    assert {key: each.in_full for key, each in later.own(Sent).sent.items()} == {"a": True, "b": False}


def test_a_subagent_adds_nothing_that_other_agents_load(memory):
    subagent = Conversation(memory.journal, "one", "child")
    subagent.own(Sent).is_briefed = True
    subagent.shared(Notices).told.add("x")
    subagent.save()
    assert memory.journal.session("one") == {"told:x": True}
    assert not Conversation(memory.journal, "one").own(Sent).is_briefed


def test_after_the_lock_an_event_sees_what_another_has_stored_meanwhile(memory):
    waiting, other = (Conversation(memory.journal, "one") for _ in range(2))
    waiting.shared(Turns)
    other.shared(Notices).told.add("x")
    other.save()
    waiting.lock(Deadline.after(1))
    assert waiting.shared(Notices).told == {"x"}
    waiting.unlock()
