"""The shapes that Prettier and mdformat leave alone. They were taken from runs of both."""

import pytest

from errata.records.layout import header_lines
from errata.records.markdown import inline, lines_of, table
from errata.records.reading import read
from errata.records.record import Record
from errata.records.writing import edit, render


@pytest.mark.parametrize(
    "text",
    [
        "Use `a_b *c*`, never snake_case (see #12): 1 < 2 & so on.",
        "One.\nTwo.\n\n- a\n- b\n\n**Note** the [guide](docs/a.md), or [masked].",
    ],
)
def test_prose_is_written_as_it_is(text):
    assert lines_of(text) == text.split("\n")


@pytest.mark.parametrize(
    "text",
    [
        "def __init__(self):\n    pass",
        "src/**/*.ts and *.js",
        r"C:\new",
        "Array<User>",
        "two  spaces",
        "Steps:\n- a",
        "1. a\n2. b",
        "* a",
        "- a\n\n- b",
        "a\n\n\nb",
        "&amp;",
        "`a`_b",
        "[[note]]",
        "a <!-- b -->",
    ],
)
def test_what_a_formatter_would_rewrite_is_fenced(text):
    assert lines_of(text) == ["```verbatim", *text.split("\n"), "```"]


def test_spaces_at_the_end_of_a_line_survive_as_json():
    assert lines_of("a  \nb") == ["```verbatim json", '"a  \\nb"', "```"]


@pytest.mark.parametrize(
    ("values", "lines"),
    [
        ({"paths": ("*.ts",)}, ["paths:", '  - "*.ts"']),
        ({"a": r"^npm\b"}, [r"a: '^npm\b'"]),
        ({"a": '"it\'s"'}, ["a: '\"it''s\"'"]),
        ({"a": "it's: so"}, ['a: "it\'s: so"']),
        ({"a": "one\n  two"}, ["a: |-", "  one", "    two"]),
        ({"tags": ("a b", "c")}, ["tags: [a b, c]"]),
        ({"tags": ("x" * 40, "y" * 40)}, ["tags:", "  - " + "x" * 40, "  - " + "y" * 40]),
    ],
)
def test_a_header_has_prettiers_quotes_and_width(values, lines):
    assert header_lines(values) == lines


def test_a_title_that_markdown_would_alter_goes_into_the_header():
    data = render(Record("rule", "Never edit __init__.py", id="a", file="a.md"))
    assert data == b"---\nid: a\ntitle: Never edit __init__.py\n---\n"


@pytest.mark.parametrize(
    "changes",
    [{"why": ""}, {"text": ""}, {"good_example": "c"}, {"title": "*.ts"}, {"why": "", "what_is_right": ""}],
)
def test_an_edit_leaves_the_file_as_if_it_were_new(changes):
    given = {"title": "T", "text": "t", "what_is_right": "a", "why": "b"}
    data = render(Record("rule", id="a", file="a.md", **given))
    record, _ = read(data, "rule", "a.md")
    assert edit(data, record, changes) == render(Record("rule", id="a", file="a.md", **given | changes))


def test_text_for_people_is_code_where_it_is_not_plain():
    assert (inline("Use\npnpm"), inline("No *.ts `x`")) == ("Use pnpm", "`No *.ts 'x'`")
    assert table([["A", "패턴"], ["one|two", "1"]]) == [
        "| A       | 패턴 |",
        "| ------- | ---- |",
        "| one¦two | 1    |",
    ]
