"""Dates in the spellings that people and their tools use."""

import datetime as dt
import re
import unicodedata

from errata.errors import ErrataError
from errata.records.display import excerpt

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME = re.compile(
    r"(?i)(?:(?<=\d)T\d{4,6}|(?<!\d)\d{1,2}(?::\d\d){1,2})(?:[.,]\d+)?(?: ?(?:GMT|UTC)?[-+]\d\d:?(?:\d\d)?)?"
)


def parse_date(text: str) -> dt.date:
    """The one date that `text` can mean."""
    day = _TIME.sub(" ", unicodedata.normalize("NFKC", text[:100])).lower()
    found = set()
    for year, month, day_of_month in _readings(day):
        try:
            found.add(dt.date(year + 2000 * (year < 100), month, day_of_month))
        except (ValueError, OverflowError):
            continue
    if len(found) == 1:
        return found.pop()
    if found:
        raise ErrataError(
            f"the date `{excerpt(text, 40)}` is ambiguous; write {' or '.join(map(str, sorted(found)))}"
        )
    raise ErrataError(f"`{excerpt(text, 40)}` is not a date; write it as YYYY-MM-DD")


def _readings(text: str) -> list[tuple[int, int, int]]:
    digits = re.findall(r"\d+", text)
    if len(digits) == 1 and len(digits[0]) == 8:
        digits = [digits[0][:4], digits[0][4:6], digits[0][6:]]
    numbers = [int(part) for part in digits]
    month = next((n for n, name in enumerate(_MONTHS, 1) if re.search(rf"(?<![a-z]){name}", text)), 0)
    if month and len(numbers) == 2:
        first, second = numbers
        return [(first, month, second) if len(digits[0]) == 4 else (second, month, first)]
    if len(numbers) != 3:
        return []
    first, second, third = numbers
    if len(digits[0]) == 4:
        return [(first, second, third)]
    # With dots the day comes first, everywhere that dots are used.
    dotted = "." in text and second <= 12
    readings = [(third, second, first)] if dotted else [(third, second, first), (third, first, second)]
    return readings if len(digits[2]) == 4 else [*readings, (first, second, third)]
