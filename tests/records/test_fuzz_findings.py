"""Files on which a fuzzer made an edit fail."""

import pytest

from errata.errors import ErrataError
from errata.records.reading import read
from errata.records.writing import edit


def edited(data, **changes):
    return edit(data, read(data, "rule", "a.md")[0], changes)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"---\n# mine\nwhen: a\n---\nBe brief\n", b"---\n# mine\nwhen:\n---\nBe brief\n"),
        (b"---\nwhen:\n- a\n  # too\n---\nBe brief\n", b"---\nwhen:\n  # too\n---\nBe brief\n"),
    ],
)
def test_the_last_key_of_a_header_with_comments_can_be_cleared(before, after):
    assert edited(before, when=()) == after


@pytest.mark.parametrize(
    ("data", "changes"),
    [
        (b"---\ntaws: a,b\n---", {"why": "Because"}),
        (b"----\n```\n\n## W..\n", {"why": "Because"}),
        (b"---\n\n---\n```\n\n## Wh9\nx\n", {"title": "New: title"}),
        (b"5---\nalways: true\n---\n---\nBe brief.\n---\n?", {"text": "Free"}),
    ],
)
def test_an_edit_that_a_stray_fence_would_distort_is_refused(data, changes):
    with pytest.raises(ErrataError, match="edit the file by hand"):
        edited(data, **changes)
