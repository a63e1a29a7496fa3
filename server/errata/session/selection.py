"""Which records go to the agent: with a prompt, with a file, after an action and after a failure."""

import datetime as dt
import math
from collections.abc import Iterable, Mapping, Sequence

from errata.records.record import Record
from errata.search.match import STRONG, Match
from errata.session.briefing import standing_rules
from errata.session.deliveries import Delivered, Delivery, fitting, size
from errata.store.catalog import Catalog
from errata.store.journal import Usage

BUDGET = 2000
MOST_AFTER_ACTIONS = 4
"""In one turn."""
# What an action must score by itself, and together with the request.
ACTION_ALONE, ACTION_AND_REQUEST = 2.5, 4.5

_MOST_WITH_A_PROMPT = 3
_MOST_AFTER_AN_ACTION = 2
_LENGTH_IN_FULL = 600
# The prompts for which the briefing is enough, however well a standing rule fits one.
_STANDING_RULES_LAST = 10
_PROMPT_BAR = 3.3
# The more a prompt says, the more records it resembles by chance: each doubling of its length costs this.
_SHORT_PROMPT, _LONG_PROMPT, _PER_DOUBLING = 60, 2000, 0.4
# Where records compete for room, an imported line needs a far better score to go before a correction.
_IMPORTED_SHARE = 0.6


def length_handicap(request: str) -> float:
    return _PER_DOUBLING * math.log2(min(max(len(request), _SHORT_PROMPT), _LONG_PROMPT) / _SHORT_PROMPT)


def prompt_bar(request: str) -> float:
    return _PROMPT_BAR + length_handicap(request)


def for_prompt(
    matches: Sequence[Match], standing: Sequence[Record], delivered: Delivered, room: int
) -> list[Delivery]:
    """Strong matches in full, the others as a line each: the model is the better judge of those."""
    # Standing rules that were added or changed since the briefing, or that it had no room for.
    chosen = standing_rules([rule for rule in standing if not delivered.has_seen(rule)], room // 2)
    scored = [(match.score, match.record) for match in matches]
    offers = []
    for score, record in best(scored, _MOST_WITH_A_PROMPT):
        is_strong = score >= STRONG
        offer = Delivery.full(record, _LENGTH_IN_FULL) if is_strong else Delivery.line(record)
        has_faded = delivered.prompts_since(record) > (_STANDING_RULES_LAST if record.always else 0)
        if any(record == each.record for each in chosen):
            continue
        if delivered.is_news(offer, despite_briefing=is_strong and has_faded):
            offers.append(offer)
        elif is_strong and not delivered.prompts_since(record):
            # The briefing that comes with this very prompt has said all of it.
            delivered.remember([offer])
    return chosen + _within(offers, delivered, room - size(chosen))


def with_request(matches: Iterable[Match], request: Mapping[str, float]) -> list[tuple[float, Record]]:
    """An action says what is being done, and the request what for."""
    return [(match.score + request.get(match.record.id, 0.0), match.record) for match in matches]


def for_action(scored: Sequence[tuple[float, Record]], delivered: Delivered, most: int) -> list[Delivery]:
    """If the best have been sent already, the next best do not take their place."""
    passing = [(score, record) for score, record in scored if score > ACTION_AND_REQUEST]
    offers = [Delivery.full(record, _LENGTH_IN_FULL) for _, record in best(passing, _MOST_AFTER_AN_ACTION)]
    return [offer for offer in offers if delivered.is_news(offer, despite_briefing=True)][:most]


def naming(catalog: Catalog, paths: Sequence[str]) -> list[tuple[int, Record]]:
    """The records whose globs match one of the paths, each with how narrowly."""
    fits = []
    for record in catalog.with_paths:
        hits = [hit for path in paths if (hit := catalog.narrowness(record, path)) is not None]
        if hits:
            fits.append((max(hits), record))
    return fits


def names_one(catalog: Catalog, record: Record, paths: Sequence[str]) -> bool:
    return bool(record.paths) and any(catalog.narrowness(record, path) is not None for path in paths)


def by_precedence(fits: Sequence[tuple[int, Record]], usage: Usage) -> list[Record]:
    """Corrections before imported lines; then the narrowest glob, the most repeated and the newest."""

    def precedence(fit: tuple[int, Record]) -> tuple[object, ...]:
        narrowness, record = fit
        return not record.source, narrowness, usage.of(record, "repeated").count, record.date or dt.date.min

    return [record for _, record in sorted(fits, key=precedence, reverse=True)]


def for_files(records: Sequence[Record], delivered: Delivered, room: int) -> list[Delivery]:
    return _within([Delivery.full(record, BUDGET // 2) for record in records], delivered, room)


def best(scored: Sequence[tuple[float, Record]], most: int) -> list[tuple[float, Record]]:
    def claim(pair: tuple[float, Record]) -> tuple[float, dt.date]:
        score, record = pair
        return round(score * _IMPORTED_SHARE if record.source else score, 1), record.date or dt.date.min

    return sorted(scored, key=claim, reverse=True)[:most]


def _within(offers: Sequence[Delivery], delivered: Delivered, room: int) -> list[Delivery]:
    """From the first that does not fit, the rest shrink to a line each."""
    whole = fitting(offers, room)
    lines = filter(delivered.is_news, (Delivery.line(offer.record) for offer in offers[len(whole) :]))
    return whole + fitting(lines, room - size(whole))
