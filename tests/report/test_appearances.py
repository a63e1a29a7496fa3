"""What works, and may not do what its author thinks."""

import pytest

from tests.conftest import write


@pytest.fixture
def advice(errata, project):
    def run(files):
        for name, text in files.items():
            write(project / ".errata/rules" / name, text)
        ran = errata("doctor", "--json")
        assert ran.code == 0, ran.out
        return ran.json["advice"]

    return run


def test_every_key_that_does_nothing_is_named_once(advice):
    files = {
        "a.md": "---\nseverity: error\nbranch: main\nauthor: Bo\ntag: x\n---\n# A",
        "b.md": "---\nSeverity: low\nproject: blog\n---\n# B",
        "c.md": "---\nproject: shop\n---\n# C",
        "d.md": "---\nstatus: archived\nmode: off\n---\n# D",
    }
    assert advice(files) == [
        "These keys have no effect: `severity` (.errata/rules/a.md and 1 more),"
        " `branch` (.errata/rules/a.md), `project` (.errata/rules/b.md)."
        " If the agent should know one, say it below the header."
    ]


@pytest.mark.parametrize("folder", ["archive", "_drafts", "Old"])
def test_a_folder_does_not_switch_records_off(advice, folder):
    files = {f"{folder}/a.md": "# A", f"{folder}/b.md": "---\nstatus: archived\n---\n# B", "web/c.md": "# C"}
    [line] = advice(files)
    assert line.startswith(f".errata/rules/{folder} holds 1 open record") and "`status: archived`" in line


@pytest.mark.parametrize("name", ["a 2", "a (1)", "a copy", "a - Copy (2)", "a-DESKTOP-4F2K9", "a.old"])
def test_a_copy_that_applies_beside_its_original_is_named(advice, name):
    [line] = advice({"a.md": "# New", f"{name}.md": "# Old", "a-2.md": "# Other", "python 3.md": "# Third"})
    assert line.startswith(f".errata/rules/{name}.md may be a copy of a.md")


@pytest.mark.parametrize(("link", "count"), [("[[testing]]", 1), ("[[web/testing]]", 0)])
def test_a_link_that_archives_several_records_is_named(advice, link, count):
    files = {"web/testing.md": "---\nid: w\n---\n# Web", "api/testing.md": "---\nid: a\n---\n# Api"}
    found = advice(files | {"new.md": f"---\nsupersedes: '{link}'\n---\n# New"})
    assert ["[[web/testing|w]]" in line for line in found] == [True] * count
