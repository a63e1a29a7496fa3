import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from errata.records.pitfalls import idle_pattern
from errata.records.reading import read
from errata.records.record import KINDS, SECTIONS, Record
from errata.records.validation import validated
from errata.records.writing import edit, render

# Random characters alone would hardly ever spell what markdown and YAML care about.
SYNTAX = [
    *"\n\n\n \t\r#-*>|:,;'\"\\[]{}()&!~=“”\xa0\x85\u2028\ufeff",
    *["---", "...", "```", "~~~", "```verbatim", "## Why", "# ", " # ", "- ", ": ", "1. ", "<!--", "<pre>"],
    *["<<<<<<< ", "null", "a", "word", "C:\\new", "\\b", "[[", "]]", "status: open", "- " * 70 + "x"],
]
texts = (
    st.lists(st.sampled_from(SYNTAX) | st.text(max_size=3), min_size=1, max_size=8).map("".join).filter(bool)
)
lists = st.lists(texts, max_size=3)
checks = st.lists(
    st.fixed_dictionaries({"forbid": texts}, optional={"catches": lists, "paths": lists}), max_size=2
)
COMMON = {
    "title": texts.filter(str.strip),
    **dict.fromkeys(("text", "resolution", "project", "pattern"), texts),
    **dict.fromkeys(("tags", "tech_stack", "when", "paths", "related"), lists),
}


def fields_of(kind):
    return COMMON | dict.fromkeys(SECTIONS[kind], texts) | ({"checks": checks} if kind == "rule" else {})


@st.composite
def records(draw):
    kind = draw(st.sampled_from(KINDS))
    optional = fields_of(kind)
    values = draw(st.fixed_dictionaries({"title": optional.pop("title")}, optional=optional))
    return Record(kind, id="x-1", file="a.md", **validated(kind, values))


def read_back(data, record):
    """The record and its problems, but for the remark on a pattern that looks like a regular expression."""
    found, problems = read(data, record.kind, record.file)
    return found, tuple(problem for problem in problems if problem.message != idle_pattern(found.pattern))


@settings(max_examples=200)
@given(records())
def test_any_text_saved_in_any_field_comes_back_exactly(record):
    assert read_back(render(record), record) == (record, ())


@given(records())
def test_the_header_that_we_write_is_yaml_with_the_same_meaning(record):
    header = yaml.safe_load(render(record).decode().split("\n---\n")[0])
    assert header.get("title", record.title) == record.title
    assert (header.get("resolution", ""), tuple(header.get("tags", ()))) == (record.resolution, record.tags)


@settings(max_examples=150)
@given(records(), st.data())
def test_any_field_of_any_record_can_be_changed(record, data):
    field = data.draw(st.sampled_from(sorted(fields_of(record.kind))))
    changes = validated(record.kind, {field: data.draw(fields_of(record.kind)[field])})
    changed, problems = read_back(edit(render(record), record, changes), record)
    assert (getattr(changed, field), problems) == (changes[field], ())


HAND_TYPED = [
    ("", "---\n# mine\nID : 007\n"),
    ("tags", "Tags:\n- a\n- b\n"),
    ("", "\nodd:   [x,y ]  # kept\n"),
    ("resolution", "resolution: API: v2\n"),
    ("", "...\n\n"),
    ("text", "Be brief.\n"),
    ("", "\n### WHY:  \n"),
    ("why", "Time.\n"),
    ("", "\n## Mine\n\ttabbed  "),
]


@given(st.sampled_from(["tags", "resolution", "why"]), texts, st.sampled_from(["\n", "\r\n", "\r"]))
def test_changing_one_field_leaves_the_other_bytes_alone(field, text, line_end):
    parts = [part.replace("\n", line_end).encode() for _, part in HAND_TYPED]
    at = [name for name, _ in HAND_TYPED].index(field)
    record, _ = read(b"".join(parts), "rule", "a.md")
    changed = edit(b"".join(parts), record, validated("rule", {field: text}))
    assert changed.startswith(b"".join(parts[:at]))
    assert changed.endswith(b"".join(parts[at + 1 :]))


KEYS = st.sampled_from(["id", "title", "date", "status", "tags", "paths", "checks", "  - forbid", "format"])
headers = st.lists(st.tuples(KEYS, texts).map(": ".join), max_size=4).map("\n".join)
files = st.tuples(headers, texts).map(lambda parts: "---\n{}\n---\n{}".format(*parts).encode())


@settings(max_examples=400)
@given(st.binary() | files, st.sampled_from(KINDS))
def test_any_bytes_give_a_record_or_a_message(data, kind):
    record, problems = read(data, kind, "a.md")
    assert all(problem.line >= 1 for problem in problems)
    if not problems and any(map(str.isalnum, data.decode(errors="ignore"))):
        assert record.title
