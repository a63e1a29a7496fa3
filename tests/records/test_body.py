import pytest

from errata.records.markdown import lines_of, value_of
from errata.records.reading import read


def record_of(text, kind="rule"):
    record, problems = read(text.encode(), kind, "tone.md")
    assert not problems
    return record


@pytest.mark.parametrize(
    ("typed", "title", "text"),
    [
        ("No exclamation marks.\n", "No exclamation marks.", ""),
        ("- Be brief.\n- Be kind.\n", "Be brief.", "- Be kind."),
        ("## Be brief\nAlways.\n", "Be brief", "Always."),
        ("<!-- draft -->\n# Be *brief* ##\nAlways.\n", "Be *brief*", "Always."),
        ("---\nBe brief.\n---\nAlways.\n", "Be brief.", "---\nAlways."),
        ("---\ntitle: Be brief\n---\n# Other\nAlways.\n", "Be brief", "# Other\nAlways."),
        ("# Why\nAlways.\n", "Why", "Always."),
        ("# T\n```sh\n## Why\n```\n", "T", "```sh\n## Why\n```"),
    ],
)
def test_the_title_is_the_key_else_the_heading_else_the_first_line(typed, title, text):
    record = record_of(typed)
    assert (record.id, record.title, record.text) == ("tone", title, text)


def test_subsections_stay_in_their_section_and_unknown_sections_become_notes():
    record = record_of("# T\n## Why\na\n### More\nb\n## Links\nc\n## Good example\nd\n")
    assert (record.why, record.notes, record.good_example) == ("a\n### More\nb", "## Links\nc", "d")


def test_korean_headings_are_sections():
    assert record_of("# T\n## 무슨 일이 있었나\n실패\n", "lesson").what_happened == "실패"


def test_context_keeps_its_headings_in_its_text():
    assert record_of("# T\n## Why\na\n", "context").text == "## Why\na"


def test_a_deep_list_does_not_swallow_the_next_section():
    steps = "".join(f"{'  ' * depth}- step\n" for depth in range(40))
    assert record_of(f"# T\n{steps}\n## Why\na\n").why == "a"


@pytest.mark.parametrize(
    ("value", "lines"),
    [
        ("x => y\nsee #12", ["x => y", "see #12"]),
        ("## Why", ["```verbatim", "## Why", "```"]),
        ("```\nx", ["````verbatim", "```", "x", "````"]),
        ("  indented", ["```verbatim", "  indented", "```"]),
        ("a\r\nb", ["```verbatim json", '"a\\r\\nb"', "```"]),
        ("<<<<<<< HEAD", ["```verbatim json", '"<<<<<<< HEAD"', "```"]),
    ],
)
def test_a_value_is_fenced_only_when_it_would_be_misread(value, lines):
    assert lines_of(value) == lines
    assert value_of(lines) == value


@pytest.mark.parametrize("inner", ['"cut off', "[1]", '"\\ud800"'])
def test_a_damaged_json_fence_reads_as_typed(inner):
    assert value_of(["```verbatim json", inner, "```"]) == inner
