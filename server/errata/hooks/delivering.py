"""What the handlers that send records have in common."""

from collections.abc import Iterable, Sequence
from itertools import islice

from errata.hooks.hook import Hook
from errata.records.record import Record
from errata.search.match import Match
from errata.search.texts import keyword_text
from errata.search.words import shared_words
from errata.session import trail
from errata.session.deliveries import Delivery
from errata.session.trail import HookMoment

_MOST_CANDIDATES = 100
_MOST_WORDS, _READ_FOR_WORDS = 4, 2000


def deliver(hook: Hook, deliveries: Sequence[Delivery], moment: HookMoment) -> None:
    """Keep track of records that are in the reply."""
    hook.delivered.remember(deliveries)
    hook.reply.note("delivered", [delivery.record for delivery in deliveries])
    trail.leave(hook.conversation, hook.project, moment)


def matching_work(hook: Hook, work: str, floor: float) -> list[Match]:
    """The open records closest to what the agent wrote or ran. Neither a library nor an API is asked."""
    snapshot = hook.snapshot
    matches = hook.memory.ranker.rank_work(snapshot.all, work, floor, hook.deadline)
    wanted = (match for match in matches if snapshot.is_open(match.record))
    return list(islice(wanted, _MOST_CANDIDATES))


def matched_words(deliveries: Sequence[Delivery], text: str) -> dict[str, str]:
    """By id, for `errata why`."""
    found = {}
    for delivery in deliveries:
        words = shared_words(text, keyword_text(delivery.record)[:_READ_FOR_WORDS])[:_MOST_WORDS]
        found[delivery.record.id] = f"words: {', '.join(words)}" if words else "meaning"
    return found


def best_scores(scored: Iterable[tuple[float, Record]], most: int = 10) -> dict[str, float]:
    best = sorted(scored, key=lambda pair: -pair[0])[:most]
    return {record.id: round(score, 1) for score, record in best}
