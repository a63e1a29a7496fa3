import pytest

from errata.records.document import MAX_FILE, MAX_HEADER, Unreadable, split

KNOWN = ("id", "status", "when")


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("---\nid: a\n---\nText\n\n---\nstatus: no key\n", range(1, 2)),
        ("---\n---\nText\n", range(1, 1)),
        ("---\naliases: []\ndate last modified: 1\n---\nText\n", range(1, 3)),
        ("---\n# a comment\n---\n# Title\n", range(1, 2)),
        ("---\nUse pnpm.\n---\nText\n", None),
        ("---\nAlways do this: use pnpm\n---\nText\n", None),
        ("---\nNote: use pnpm\n---\n", None),
        ('{"id": "a"}\n', None),
        ("When: you deploy, tell the team.\n", None),
        ("# Title\n```\n---\nid: a\n---\n```\n", None),
    ],
)
def test_a_header_is_told_from_prose(text, header):
    assert split(text.encode(), KNOWN).header == header


def test_an_underline_or_an_indented_marker_is_no_conflict():
    assert len(split(b"Title\n=======\n  <<<<<<< HEAD\n", KNOWN).lines) == 3


def test_only_real_line_ends_end_a_line():
    assert split("a\u2028b\x0cc\r\nd\re".encode(), KNOWN).lines == ("a\u2028b\x0cc", "d", "e")


def test_a_file_is_read_up_to_its_limit():
    assert split(b"a" * MAX_FILE, KNOWN).lines == ("a" * MAX_FILE,)
    with pytest.raises(Unreadable, match="larger than 1 MB; shorten"):
        split(b"a" * (MAX_FILE + 1), KNOWN)


def test_a_header_is_read_up_to_its_limit():
    line = b"id: ".ljust(MAX_HEADER - 1, b"a")
    assert split(b"---\n" + line + b"\n---\nT", KNOWN).header == range(1, 2)
    with pytest.raises(Unreadable, match="larger than 64 KB; move"):
        split(b"---\n" + line + b"a\n---\nT", KNOWN)


def test_added_lines_take_the_files_line_end():
    assert split(b"a\r\nb", KNOWN).spliced([(range(2, 2), ["c"])]) == b"a\r\nb\r\nc\r\n"
