import pytest
import yaml

from errata.records.header import entries
from errata.records.layout import header_lines


def entry(text):
    lines = text.split("\n")
    (only,) = entries(lines, range(len(lines)))
    return only


@pytest.mark.parametrize(
    "text",
    [
        "Rule: use pnpm",
        "API: v2: notes",
        "`npm` is out",
        "@team reviews",
        "[WIP] notes",
        '"npm" is out',
        '"npm" is not "pnpm"',
        "{{date}}",
        "no",
        "010",
        "3.10",
        "12:30",
        "fix issue #12",
        r"C:\new\temp",
        "*alias",
        "!!python/object/apply:os.getcwd []",
    ],
)
def test_free_text_is_taken_as_typed(text):
    assert entry(f"title: {text}").text() == text


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        (r'"C:\new\temp"', r"C:\new\temp"),
        (r'"C:\Users"', r"C:\Users"),
        (r'"\bnpm\b"', r"\bnpm\b"),
        (r'"\d+"', r"\d+"),
        (r'"say \"hi\"\nthen go"', 'say "hi"\nthen go'),
        ("'don''t' # why", "don't"),
        ("'don't'", "don't"),
        ("one\n  two", "one two"),
        ("one\n  Note: two", "one Note: two"),
        ("|\n  one\n  status: two", "one\nstatus: two"),
        (">-\n\tone\n\ttwo", "one two"),
        ("~", ""),
    ],
)
def test_quotes_and_blocks_mean_what_their_author_meant(typed, text):
    assert entry(f"title: {typed}").text() == text


@pytest.mark.parametrize("text", ["word " * 40 + "é end", "one\n\ntwo: 2\nthree", "a: b " * 40 + "c"])
def test_a_value_that_a_yaml_library_wrapped_is_joined_again(text):
    assert entry(yaml.safe_dump({"title": text}).rstrip()).text() == text


@pytest.mark.parametrize(
    "typed",
    [
        " a, b c",
        " a; b c",
        " [a, b c]",
        " [a,b c,]",
        " ['a', \"b c\"] # two",
        " [“a”, ‘b c’]",
        " [a,\n  b c]",
        " [\n  a, # one\n  b c\n]",
        "\n  - a\n\n  # one\n  - b c # two",
        "\n  * a\n  * b c",
        "\n  • a\n  • b c",
        "\n  -a\n  -b c",
        "\n  - a\n   - b c",
        "\n  - a\n  -\n  - b\n    c",
        " - a\n  - b c",
        "\n  a\n  b c",
        " |\n  a\n  b c",
    ],
)
def test_a_list_reads_the_same_in_every_style(typed):
    assert entry(f"when:{typed}").items() == ["a", "b c"]


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("'it''s, so'", "it's, so"),
        (r'"a \", b"', 'a ", b'),
        ('"a # b"', "a # b"),
        ("f(", "f("),
        ("don't", "don't"),
    ],
)
@pytest.mark.parametrize("style", ["{}, z", "[{}, z]"])
def test_quotes_keep_an_item_whole(style, typed, first):
    assert entry("when: " + style.format(typed)).items() == [first, "z"]


def test_an_alias_is_never_expanded():
    assert entry("tags: [&a x, *a, *a]").items() == ["&a x", "*a", "*a"]


def test_deep_nesting_is_only_text():
    deep = "[" * 20_000 + "]" * 20_000
    assert entry(f"tags: {deep}").items() == [deep[1:-1]]
    assert entry(f"checks: {deep}").mappings() is None


@pytest.mark.parametrize(
    "text", ["plain", "A:\n", "no", "007", "a #b", "a: b", " x", "*.ts", "it's", "a\nb", "\\b\t"]
)
def test_what_we_write_means_the_same_to_any_yaml_reader(text):
    written = "\n".join(header_lines({"key": text}))
    assert yaml.safe_load(written) == {"key": text}
    assert entry(written).exact() == text
