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
        full_year = year + 2000 if year < 100 else year
        try:
            found.add(dt.date(full_year, month, day_of_month))
        except (ValueError, OverflowError):
            continue
    if len(found) == 1:
        return found.pop()
    if found:
        choices = " or ".join(map(str, sorted(found)))
        raise ErrataError(f"the date `{excerpt(text, 40)}` is ambiguous; write {choices}")
    raise ErrataError(f"`{excerpt(text, 40)}` is not a date; write it as YYYY-MM-DD")


def _readings(text: str) -> list[tuple[int, int, int]]:
    """Each year, month and day that the text may mean."""
    digits = re.findall(r"\d+", text)
    if len(digits) == 1 and len(digits[0]) == 8:
        digits = [digits[0][:4], digits[0][4:6], digits[0][6:]]
    numbers = [int(part) for part in digits]
    month = _named_month(text)
    if month and len(numbers) == 2:
        first, second = numbers
        if len(digits[0]) == 4:
            return [(first, month, second)]
        return [(second, month, first)]
    if len(numbers) != 3:
        return []
    first, second, third = numbers
    if len(digits[0]) == 4:
        return [(first, second, third)]
    readings = [(third, second, first)]
    # With dots the day comes first, everywhere that dots are used.
    if "." not in text or second > 12:
        readings.append((third, first, second))
    if len(digits[2]) != 4:
        readings.append((first, second, third))
    return readings


def _named_month(text: str) -> int | None:
    for number, name in enumerate(_MONTHS, 1):
        if re.search(rf"(?<![a-z]){name}", text):
            return number
    return None
