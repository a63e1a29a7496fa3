"""Which records go to the agent with a prompt, with a file and with a failed tool call."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from errata.records import globs
from errata.records.record import KINDS, Kind, Record
from errata.search.match import LIKELY, POSSIBLE, STRONG, Match
from errata.search.words import is_small_talk
from errata.session.briefing import standing_rules
from errata.session.deliveries import Delivered, Delivery, fitting, size

BUDGET = 2000
_MOST_IN_FULL = 3
_MOST_LINES = 5
_LENGTH_IN_FULL = 600
_ERROR_LENGTH = 600


class Recall(Protocol):
    def __call__(
        self, query: str, limit: int, floor: float, kinds: Sequence[Kind] = KINDS
    ) -> list[Match]: ...


def for_prompt(
    recall: Recall, standing: Sequence[Record], delivered: Delivered, request: str, room: int
) -> list[Delivery]:
    """Strong matches in full, then likely ones as a line each: the model is the better judge of those."""
    if is_small_talk(request):
        return []
    matches = recall(request, _MOST_IN_FULL + _MOST_LINES, POSSIBLE)
    # Whether to speak at all takes more than whether to add a line.
    matches = matches if matches and matches[0].score > LIKELY else []
    # Standing rules that were added or changed since the briefing, or that it had no room for.
    chosen = standing_rules([rule for rule in standing if not delivered.has_seen(rule)], room // 2)
    matches = [match for match in matches if all(match.record != each.record for each in chosen)]
    strong = [match.record for match in matches if match.score >= STRONG][:_MOST_IN_FULL]
    likely = [match.record for match in matches[len(strong) :]][:_MOST_LINES]
    offers = [*(Delivery.full(record, _LENGTH_IN_FULL) for record in strong), *map(Delivery.line, likely)]
    return chosen + _within(filter(delivered.is_news, offers), delivered, room - size(chosen))


def naming(records: Sequence[Record], paths: Sequence[str]) -> list[Record]:
    """The records whose globs match one of the paths, narrowest first."""
    fits = []
    for record in records:
        hits = [hit for path in paths if (hit := globs.narrowness(record.paths, path)) is not None]
        if hits:
            fits.append((max(hits), record))
    return [record for _, record in sorted(fits, key=lambda fit: -fit[0])]


def for_files(records: Sequence[Record], delivered: Delivered, room: int) -> tuple[list[Delivery], int]:
    """As many as fit, and how many more there are."""
    offers = list(filter(delivered.is_news, (Delivery.full(record, BUDGET // 2) for record in records)))
    chosen = _within(offers, delivered, room)
    return chosen, len(offers) - len(chosen)


def for_failure(recall: Recall, delivered: Delivered, call: str, error: str) -> list[Delivery]:
    if len(error) > 2 * _ERROR_LENGTH:
        error = f"{error[:_ERROR_LENGTH]}\n{error[-_ERROR_LENGTH:]}"
    matches = recall(f"{call[:_ERROR_LENGTH]}\n{error}", 1, STRONG, ["lesson"])
    return list(filter(delivered.is_news, (Delivery.full(match.record) for match in matches)))


def _within(offers: Iterable[Delivery], delivered: Delivered, room: int) -> list[Delivery]:
    """From the first that does not fit, the rest shrink to a line each."""
    wanted = list(offers)
    whole = fitting(wanted, room)
    lines = filter(delivered.is_news, (Delivery.line(offer.record) for offer in wanted[len(whole) :]))
    return whole + fitting(lines, room - size(whole))
