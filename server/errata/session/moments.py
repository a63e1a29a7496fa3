"""Which records go to the agent with a prompt, with a file and with a failed tool call."""

from collections.abc import Iterable, Sequence

from errata.memory import Memory
from errata.records import globs
from errata.records.record import Record
from errata.search.match import LIKELY, POSSIBLE, STRONG
from errata.search.words import is_small_talk
from errata.session.briefing import standing_rules
from errata.session.conversation import Conversation, Delivery, fitting, size

BUDGET = 2000
_MOST_IN_FULL = 3
_MOST_LINES = 5
_LENGTH_IN_FULL = 600
_ERROR_LENGTH = 600


def for_prompt(memory: Memory, conversation: Conversation, request: str, room: int) -> list[Delivery]:
    """Strong matches in full, then likely ones as a line each: the model is the better judge of those."""
    if is_small_talk(request):
        return []
    with memory.one_look() as shelf:
        matches = memory.recall(request, _MOST_IN_FULL + _MOST_LINES, floor=POSSIBLE)
    # Whether to speak at all takes more than whether to add a line.
    matches = matches if matches and matches[0].score > LIKELY else []
    # Standing rules that were added or changed since the briefing, or that it had no room for.
    chosen = standing_rules([rule for rule in shelf.standing if not conversation.has_seen(rule)], room // 2)
    matches = [match for match in matches if all(match.record != each.record for each in chosen)]
    strong = [match.record for match in matches if match.score >= STRONG][:_MOST_IN_FULL]
    likely = [match.record for match in matches[len(strong) :]][:_MOST_LINES]
    offers = [*(Delivery.full(record, _LENGTH_IN_FULL) for record in strong), *map(Delivery.line, likely)]
    return chosen + _within(filter(conversation.is_news, offers), conversation, room - size(chosen))


def for_files(
    records: Sequence[Record], conversation: Conversation, paths: Sequence[str], room: int
) -> tuple[list[Delivery], int]:
    """The records whose globs match, narrowest first, and how many more there are."""
    fits = [
        (max(hits), record)
        for record in records
        if (hits := [n for path in paths if (n := globs.narrowness(record.paths, path)) is not None])
    ]
    fits.sort(key=lambda fit: -fit[0])
    offers = [each for _, record in fits if conversation.is_news(each := Delivery.full(record, BUDGET // 2))]
    chosen = _within(offers, conversation, room)
    return chosen, len(offers) - len(chosen)


def for_failure(memory: Memory, conversation: Conversation, call: str, error: str) -> list[Delivery]:
    if len(error) > 2 * _ERROR_LENGTH:
        error = f"{error[:_ERROR_LENGTH]}\n{error[-_ERROR_LENGTH:]}"
    matches = memory.recall(f"{call[:_ERROR_LENGTH]}\n{error}", 1, kinds=["lesson"], floor=STRONG)
    return list(filter(conversation.is_news, (Delivery.full(match.record) for match in matches)))


def _within(offers: Iterable[Delivery], conversation: Conversation, room: int) -> list[Delivery]:
    """From the first that does not fit, the rest shrink to a line each."""
    wanted = list(offers)
    whole = fitting(wanted, room)
    lines = filter(conversation.is_news, (Delivery.line(offer.record) for offer in wanted[len(whole) :]))
    return whole + fitting(lines, room - size(whole))
