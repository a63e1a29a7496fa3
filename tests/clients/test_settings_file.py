import codecs
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from errata.clients.install import jsonc
from errata.clients.install.settings_file import SettingsFile
from errata.errors import ErrataError
from tests.conftest import write

KEYS = ("s", "e")


def edited(path, text, edit):
    file = SettingsFile(write(path, text))
    edit(file)
    return file.change.after


def add(file):
    file.put(KEYS, {"k": 1})


def remove(file):
    file.drop(KEYS)


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.json", '{"s": {"a": "//"}}', '{"s": {"a": "//", "e": {"k": 1}}}'),
        ("a.json", '{\n\t"s": {}\n}', '{\n\t"s": {\n\t\t"e": {\n\t\t\t"k": 1\n\t\t}\n\t}\n}'),
        (
            "a.json",
            '{\n "s": {\n  "a": 1 // one, }\n  /* "e": 2 */\n }\n}\n',
            '{\n "s": {\n  "a": 1, // one, }\n  /* "e": 2 */\n  "e": {\n   "k": 1\n  }\n }\n}\n',
        ),
        (
            "a.json",
            '{\r\n "s": {\r\n  "a": 1,\r\n },\r\n}',
            '{\r\n "s": {\r\n  "a": 1,\r\n  "e": {\r\n   "k": 1\r\n  },\r\n },\r\n}',
        ),
        ("a.toml", "", "[s.e]\nk = 1\n"),
        ("a.toml", "a = 'b'  # mine\r\n", "a = 'b'  # mine\r\n\r\n[s.e]\r\nk = 1\r\n"),
        (
            "a.toml",
            "[s.a]\nk = 0\n\n# Work\n[p]\nk = 2\n# The end\n",
            "[s.a]\nk = 0\n\n# Work\n[p]\nk = 2\n# The end\n\n[s.e]\nk = 1\n",
        ),
        (
            "a.toml",
            "[[h.x]]\nk = 0\n[p]\nk = 2\n[[h.x]]\nk = 3\n",
            "[[h.x]]\nk = 0\n[p]\nk = 2\n[[h.x]]\nk = 3\n\n[s.e]\nk = 1\n",
        ),
    ],
)
def test_an_entry_comes_and_goes_and_no_other_byte_changes(tmp_path, name, before, after):
    assert edited(tmp_path / name, before, add).decode() == after
    assert edited(tmp_path / name, after, remove).decode() == before


@pytest.mark.parametrize(
    "before", ["s = { a = { k = 0 } }\n", "s.a.k = 0\nz = 1\n", "[s]\na.k = 0", "s = {}\n"]
)
def test_inline_and_dotted_tables_take_an_entry_too(tmp_path, before):
    path = write(tmp_path / "a.toml", before)
    others = SettingsFile(path).get(("s",), dict)
    write(path, edited(path, before, add))
    assert SettingsFile(path).get(("s",), dict) == others | {"e": {"k": 1}}
    write(path, edited(path, path.read_bytes(), remove))
    assert SettingsFile(path).get(("s",), dict) == others


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.toml", "[s.e]\nk = 1\n\n# Work\n[p]\nk = 2\n", "# Work\n[p]\nk = 2\n"),
        ("a.json", '{"s": {\n "e": 1, // ours\n "a": 2\n}}', '{"s": {\n // ours\n "a": 2\n}}'),
        ("a.json", '{"s": {\n "a": 2, // mine\n "e": 1}}', '{"s": {\n "a": 2 // mine\n }}'),
    ],
)
def test_the_comments_around_a_removed_entry_stay(tmp_path, name, before, after):
    assert edited(tmp_path / name, before, remove).decode() == after


@pytest.mark.parametrize("before", ["", "\n", "// None yet"])
def test_a_file_with_no_settings_in_it_gets_its_first(tmp_path, before):
    after = edited(tmp_path / "a.json", before, add).decode()
    assert json.loads(after.removeprefix(before)) == {"s": {"e": {"k": 1}}}


@pytest.mark.parametrize(
    ("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")]
)
def test_the_encoding_is_kept(tmp_path, mark, encoding):
    after = edited(tmp_path / "a.json", mark + '{"이름": 1}'.encode(encoding), add)
    assert after == mark + '{"이름": 1, "s": {"e": {"k": 1}}}'.encode(encoding)


def test_a_removal_that_would_uncover_an_earlier_entry_is_refused(tmp_path):
    with pytest.raises(ErrataError, match="cannot be edited safely"):
        edited(tmp_path / "a.json", '{"s": {"e": 1, "e": 2}}', remove)


TEXTS = st.text('ab/*,"\\}] \n', max_size=5)
VALUES = st.recursive(TEXTS | st.none(), lambda v: st.lists(v) | st.dictionaries(TEXTS, v), max_leaves=5)


@given(st.dictionaries(TEXTS, VALUES), TEXTS, VALUES, st.sampled_from([None, 0, 2, "\t"]))
def test_a_splice_changes_one_value_whatever_the_strings_and_comments_hold(data, key, value, indent):
    text = json.dumps(data, indent=indent).replace("\n", ' // ", }\n')
    spliced = jsonc.put(text, [key], value)
    assert jsonc.parse(spliced) == data | {key: value}
    assert jsonc.parse(jsonc.drop(spliced, [key])) == {k: v for k, v in data.items() if k != key}
