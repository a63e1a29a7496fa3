import datetime as dt

import pytest

from errata.errors import ErrataError
from errata.records.reading import read
from errata.records.record import Record
from errata.records.writing import edit, file_name, render


def edited(text, /, **changes):
    record, _ = read(text.encode(), "rule", "a.md")
    return edit(text.encode(), record, changes).decode()


def test_a_new_file_holds_only_what_was_given():
    record = Record(
        "rule",
        "Use pnpm, never npm",
        id="r-7k3m9q",
        date=dt.date(2026, 12, 25),
        tags=("tooling",),
        when=("add a dependency",),
        checks=({"target": "command", "forbid": r"^npm\b", "catches": ("npm i",)},),
        why="One lock file.",
    )
    assert file_name(record) == "use-pnpm-never-npm-7k3m9q.md"
    assert render(record).decode().splitlines() == [
        "---",
        "id: r-7k3m9q",
        "date: 2026-12-25",
        "tags: [tooling]",
        "when:",
        "  - add a dependency",
        "checks:",
        "  - target: command",
        r"    forbid: '^npm\b'",
        "    catches:",
        "      - npm i",
        "---",
        "",
        "# Use pnpm, never npm",
        "",
        "## Why",
        "",
        "One lock file.",
    ]


@pytest.mark.parametrize(
    ("title", "record_id", "name"),
    [
        ("../../etc/passwd", "r-1", "etc-passwd-1.md"),
        ("a", "../../b", "a-b.md"),
        ("🎉", "r-1", "rule-1.md"),
        ("테스트 먼저", "r-1", "테스트-먼저-1.md"),
        ("x" * 300, "r-1", "x" * 48 + "-1.md"),
    ],
)
def test_a_file_name_is_short_and_stays_in_its_folder(title, record_id, name):
    assert file_name(Record("rule", title, id=record_id)) == name


@pytest.mark.parametrize(
    ("before", "changes", "after"),
    [
        ("title: API: v2: notes\n# mine", {"always": True}, "title: API: v2: notes\n# mine\nalways: true"),
        ("Tags: a # mine\nx: 007", {"tags": ("b",)}, "Tags: [b] # mine\nx: 007"),
        ("tags: #a #b", {"tags": ("c",)}, "tags: [c]"),
        ("when: # mine\n- a\n  # too\nx: no", {"when": ("b",)}, "when: # mine\n  - b\n  # too\nx: no"),
        ("status:#mine", {"status": "archived"}, "status: archived #mine"),
        ("status:\n  - open", {"status": "archived"}, "status: archived"),
        ("status: open\nx: 1\nstatus: resolved", {"status": "archived"}, "x: 1\nstatus: archived"),
        ("# mine\ntags: a", {"tags": ()}, "# mine"),
        (" id: a\ntags:", {"always": True}, " id: a\ntags:\nalways: true"),
        ("resolution: |\n  # a\n  b\nx: 1", {"resolution": "c"}, "resolution: c\nx: 1"),
        ("tags: a,b", {"tags": ("a", "b")}, "tags: a,b"),
    ],
)
def test_a_change_to_the_header_touches_only_its_key(before, changes, after):
    assert edited(f"---\n{before}\n---\n# T", **changes) == f"---\n{after}\n---\n# T"


@pytest.mark.parametrize(
    ("before", "changes", "after"),
    [
        ("Be brief.", {"always": True}, "---\nalways: true\n---\n\nBe brief."),
        ("---\nBe brief.\n---\n", {"always": True}, "---\nalways: true\n---\n\n---\nBe brief.\n---\n"),
        ("Be brief.", {"why": "Time."}, "Be brief.\n\n## Why\n\nTime.\n"),
        ("## Old\nText\n", {"title": "New"}, "## New\nText\n"),
        ("# Old\nText\n", {"title": "Use C#"}, '---\ntitle: "Use C#"\n---\n\nText\n'),
        ("---\ntitle: Old\n---\n# Old\n", {"title": "New"}, "---\ntitle: New\n---\n# New\n"),
        ("# T\n## WHY\n\na\n\n## Mine\nb", {"why": "c"}, "# T\n## WHY\n\nc\n\n## Mine\nb"),
        ("# T\n## Why\na\n## Mine\nb", {"why": ""}, "# T\n## Mine\nb"),
        ("# T\n## Why\na\n", {"text": "b"}, "# T\n\nb\n\n## Why\na\n"),
    ],
)
def test_a_change_adds_only_the_structure_that_it_needs(before, changes, after):
    assert edited(before, **changes) == after


def test_tags_with_punctuation_come_back_as_given():
    record = Record("rule", "T", id="a", tags=("a)", "b(", "c，d"), file="a.md")
    assert read(render(record), "rule", "a.md") == (record, ())


def test_a_change_is_made_to_the_file_as_it_is_now():
    stale, _ = read(b"# Old\n", "rule", "a.md")
    assert edit(b"# New\n", stale, {"always": True}) == b"---\nalways: true\n---\n\n# New\n"


@pytest.mark.parametrize("data", [b"---\nformat: 2\n---\n# T\n", b"# Caf\xe9\n", b"---\nid: a\n# T\n"])
def test_a_file_that_cannot_be_read_is_never_rewritten(data):
    with pytest.raises(ErrataError):
        edit(data, Record("rule", "T", file="a.md"), {"always": True})


@pytest.mark.parametrize("text", ["# T\n```\nnever closed\n", "---\nNote: prose, unless text follows\n---\n"])
def test_a_change_that_would_be_misread_is_refused(text):
    with pytest.raises(ErrataError, match="Nothing was saved"):
        edited(text, why="Time.")


@pytest.mark.parametrize(("field", "size", "limit"), [("why", 2**20, "1 MB"), ("resolution", 2**16, "64 KB")])
def test_a_record_past_a_limit_is_refused(field, size, limit):
    with pytest.raises(ErrataError, match=f"Nothing was saved: .* {limit}"):
        render(Record("rule", "T", id="a", **{field: "x" * size}))
