import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from errata import ErrataError, Record
from tests.conftest import git, write

TEXT = b"\xef\xbb\xbf---\r\n# a comment\r\ntags: a\r\n---\r\nBe brief"


def test_a_forgotten_file_comes_back_byte_for_byte(memory, project):
    file = write(project / ".errata/rules/deep/tone.md", TEXT)
    memory.forget("tone")
    assert not file.exists()
    memory.restore("tone")
    assert (file.read_bytes(), memory.trash.contents()) == (TEXT, [])


def test_versions_within_one_tick_of_the_clock_are_all_kept_in_order(memory, project, monkeypatch):
    write(project / ".errata/rules/tone.md", TEXT)
    now = time.time_ns()
    monkeypatch.setattr(time, "time_ns", lambda: now)
    for tag in "bc":
        memory.revise("tone", tags=[tag])
    assert memory.restore("tone", back=2).tags == ("a",)
    assert memory.restore("tone").tags == ("c",)


def test_the_trash_outlives_a_worktree(memory, project):
    git(project, "commit", "--allow-empty", "-m", "first")
    git(project, "worktree", "add", "../linked")
    write(project.parent / "linked/.errata/rules/tone.md", TEXT)
    memory.at(project.parent / "linked").forget("tone")
    git(project, "worktree", "remove", "../linked")
    assert memory.restore("tone").file == str(project / ".errata/rules/tone.md")


@pytest.mark.parametrize(
    ("id", "back", "message"), [("x", 1, "Nothing in"), ("to", 1, "tone, topic"), ("tone", 2, "1 to 1")]
)
def test_a_wrong_choice_says_what_there_is(memory, project, id, back, message):
    for name in ("tone", "topic"):
        memory.forget(str(write(project / f".errata/rules/{name}.md", TEXT)))
    with pytest.raises(ErrataError, match=message):
        memory.restore(id, back)


def test_a_saved_rule_comes_back_after_git_clean(project, memory, errata):
    record = memory.save(Record("rule", "Use tabs")).record
    memory.revise(record.id, why="The formatter does")
    assert [each.reason for each in memory.trash.contents()] == ["revised"]
    git(project, "clean", "-fd")
    assert errata("restore", record.id).code == 0
    assert memory.get(record.id).why == "The formatter does"


def test_a_renamed_file_is_not_offered_as_missing(project, memory):
    file = Path(memory.save(Record("rule", "Use tabs")).record.file)
    file.rename(file.with_name("tabs.md"))
    assert memory.trash.contents() == []


def test_the_order_holds_when_the_clock_is_set_back(memory, monkeypatch):
    id = memory.save(Record("rule", "Use tabs", why="v1")).record.id
    memory.revise(id, why="v2")
    monkeypatch.setattr("errata.store.trash.time", SimpleNamespace(time=lambda: 1e9, time_ns=lambda: 10**18))
    memory.revise(id, why="v3")
    assert memory.restore(id).why == "v2"


def test_what_was_imported_comes_back_after_git_clean(project, errata):
    write(project / "CLAUDE.md", "- Always write the test first\n")
    errata("import", "CLAUDE.md")
    git(project, "clean", "-fdq")
    (missing,) = errata("restore", "--json").json
    assert errata("restore", missing["id"]).out.endswith("Always write the test first\n")


def test_a_forget_by_paths_that_was_cut_short_can_be_repeated(project, errata):
    paths = [f".errata/rules/{name}.md" for name in ("tone", "tabs")]
    for path in paths:
        write(project / path, path)
    errata("forget", paths[0])
    ran = errata("forget", *paths)
    assert (ran.code, ran.err, errata("list").out) == (0, "Already in the trash: [tone]\n", "")
    assert errata("forget", *paths).out == ""


@pytest.mark.parametrize(("name", "typed"), [("tone", "[tone]"), ("[draft]", "[draft]")])
def test_brackets_may_stand_around_an_id_or_be_part_of_it(memory, project, name, typed):
    file = write(project / f".errata/rules/{name}.md", "# Be brief")
    memory.forget(str(file))
    assert memory.restore(typed).file == str(file)
