import datetime as dt

import pytest

from errata.errors import ErrataError
from errata.records.dates import parse_date


@pytest.mark.parametrize(
    "text",
    [
        "2026-07-25",
        "2026-7-25",
        "2026/07/25",
        "2026. 7. 25.",
        "20260725",
        "20260725T101500Z",
        "2026-07-25T10:00",
        "2026-07-25T23:59:59.123-08:00",
        "2026-07-25 10:00:00 +0900",
        "25/07/2026",
        "7/25/2026 3:04 PM",
        "25.07.2026",
        "07.25.2026",
        "July 25th, 2026",
        "Saturday, 25 July 2026 at 10:00",
        "Sat Jul 25 07:42:13 UTC 2026",
        "25-JUL-26",
        "2026년 7월 25일",
        "２０２６年７月２５日",
        "[[2026-07-25]]",
    ],
)
def test_a_date_is_read_in_any_spelling(text):
    assert parse_date(text) == dt.date(2026, 7, 25)


@pytest.mark.parametrize(("text", "month", "day"), [("07/07/2026", 7, 7), ("03.04.2026", 4, 3)])
def test_a_date_with_one_meaning_is_not_ambiguous(text, month, day):
    assert parse_date(text) == dt.date(2026, month, day)


@pytest.mark.parametrize("text", ["03/04/2026", "03-04-2026", "26/07/25"])
def test_an_ambiguous_date_is_never_guessed(text):
    with pytest.raises(ErrataError, match=r"ambiguous; write 20\S+ or 20"):
        parse_date(text)


@pytest.mark.parametrize("text", ["2026-02-30", "{{date}}", "today", "July 2026", "1-2-" + "9" * 90])
def test_what_is_no_date_gets_the_spelling_to_use(text):
    with pytest.raises(ErrataError, match="YYYY-MM-DD"):
        parse_date(text)
