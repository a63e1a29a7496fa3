import datetime as dt
import json
import re
import shlex
from pathlib import Path

import pytest

from errata import ErrataError, Record
from tests.conftest import git, snapshot, write


def save(memory, title, kind="rule", **fields):
    return memory.save(Record(kind, title, **fields)).record


def recalled(memory, query, **options):
    return [match.record.title for match in memory.recall(query, **options)]


def test_the_documented_example_prints_what_the_page_says(project, capsys):
    page = (Path(__file__).parents[1] / "docs/python.md").read_text("utf-8")
    code, output = re.search(r"(?s)```python\n(.*?)```.*?```text\n(.*?)```", page).groups()
    exec(code, {})
    assert capsys.readouterr().out == output


def test_a_record_comes_back_exactly_in_another_process(memory, open_memory, project):
    record = save(memory, "Array<User>, x => y, see #12", why="\"a 'b'\"\n## Not a heading", tags=("api",))
    assert open_memory().get(record.id) == record
    assert Path(record.file).parent == project / ".errata/rules"


def test_another_repository_gets_only_the_global_record(memory, open_memory, tmp_path):
    save(memory, "Deploy on Mondays")
    save(memory, "Deploy with care", scope="global")
    git(tmp_path, "init", "other")
    assert recalled(open_memory(start=tmp_path / "other"), "deploy") == ["Deploy with care"]


def test_project_records_in_the_central_folder_say_whose_they_are(project, open_memory, home):
    shop, blog = (open_memory(records_dir=home / ".errata", project=name) for name in ("acme/shop", "blog"))
    assert save(shop, "Deploy on Mondays", project="ignored").project == "acme/shop"
    assert recalled(shop, "deploy") == recalled(blog, "deploy", project="shop") == ["Deploy on Mondays"]
    assert recalled(blog, "deploy") == []
    assert not (project / ".errata").exists()


def test_without_a_root_a_record_is_global(open_memory, tmp_path):
    record = save(open_memory(home=tmp_path / "central"), "Be brief")
    assert (record.scope, Path(record.file).parent) == ("global", tmp_path / "central/rules")


def test_a_contradiction_is_named_and_superseding_keeps_both_files(memory):
    jest = save(memory, "Test with Jest")
    vitest = memory.save(Record("rule", "Test with Vitest"))
    assert vitest.similar == (jest,)
    memory.revise(vitest.record.id, supersedes=[jest.id])
    assert recalled(memory, "test") == ["Test with Vitest"]
    assert memory.get(jest.id).status == "archived"
    memory.forget(vitest.record.id)
    assert recalled(memory, "test") == ["Test with Jest"]


@pytest.mark.parametrize(("kind", "files"), [("rule", 1), ("lesson", 2)])
def test_a_repeat_is_journaled_and_only_a_lesson_is_saved_again(memory, kind, files):
    first = save(memory, "Run the tests", kind)
    save(memory, "run  the tests.", kind)
    assert len(memory.search()) == files
    assert memory.journal.usage().of(first, "repeated").count == 1


def test_context_of_the_same_title_replaces_text_and_merges_lists(memory):
    first = save(memory, "Billing", "context", text="Nightly", tags=("a", "b"))
    second = save(memory, "billing", "context", text="Hourly", tags=("b", "c"))
    assert (second.id, second.text, second.tags) == (first.id, "Hourly", ("a", "b", "c"))
    assert memory.restore(first.id).text == "Nightly"


def test_a_password_is_masked_and_a_commit_hash_stays(memory):
    commit = "9fceb02d0ae598e95dc970b74767f19372d61af8"
    saved = memory.save(Record("rule", "Use the pool", why=f"postgres://app:hunter2x@db/x in {commit}"))
    text = Path(saved.record.file).read_text("utf-8")
    assert saved.masked and commit in text and "hunter2x" not in text


def test_an_absolute_glob_is_saved_from_the_root(memory, project):
    assert save(memory, "Name indexes", paths=(str(project / "db/*.sql"),)).paths == ("db/*.sql",)


def test_a_resolved_lesson_is_found_and_no_longer_recalled(memory):
    lesson = save(memory, "Start postgres", "lesson")
    [fixed] = memory.resolve([lesson.id], "In the Makefile", "Script")
    assert (fixed.status, fixed.prescription) == ("resolved", "script")
    assert (recalled(memory, "postgres"), memory.search("makefile")) == ([], [fixed])


def test_the_file_lifts_its_records_and_the_limit_holds(memory):
    save(memory, "Name every index", paths=("*.sql",))
    assert recalled(memory, "tidy up", file="db/a.sql") == ["Name every index"]
    assert recalled(memory, "index", limit=-1) == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda memory: memory.resolve(["port", "missing"], "Fixed"), "No record has the id"),
        (lambda memory: memory.resolve(["port", "tone"], "Fixed"), "only lessons and decisions"),
        (lambda memory: memory.resolve(["port"], "Fixed", "magic"), "one of rule"),
        (lambda memory: memory.forget("twin"), "Give the path"),
        (lambda memory: memory.revise("tone", status="gone"), "open"),
        (lambda memory: save(memory, "Shout", supersedes=("central",)), "its own scope"),
        (lambda memory: save(memory, " "), "title"),
    ],
)
def test_a_refused_change_says_why_and_changes_nothing(memory, project, home, call, message):
    for name in ("lessons/port", "rules/tone", "rules/twin", "lessons/twin"):
        write(project / f".errata/{name}.md", name)
    write(home / ".errata/rules/central.md", "Central")
    before = snapshot(project, home / ".errata")
    with pytest.raises(ErrataError, match=message):
        call(memory)
    assert snapshot(project, home / ".errata") == before


@pytest.mark.parametrize("records_dir", [None, Path("notes")])
def test_a_link_out_of_the_project_is_not_followed(project, open_memory, tmp_path, records_dir):
    outside = write(tmp_path / "outside/rules/tone.md", "Shout")
    (project / (records_dir or ".errata")).symlink_to(outside.parents[1], target_is_directory=True)
    memory = open_memory(records_dir=records_dir)
    assert memory.search() == []
    with pytest.raises(ErrataError, match="Remove the link"):
        save(memory, "Be brief")
    assert list(outside.parent.iterdir()) == [outside]


def test_records_cannot_supersede_one_another_in_a_circle(memory):
    first = memory.save(Record("rule", "Test with Jest")).record
    second = memory.save(Record("rule", "Test with Mocha", supersedes=(first.id,))).record
    third = memory.save(Record("rule", "Test with Vitest", supersedes=(second.id,))).record
    with pytest.raises(ErrataError, match="both would be lost"):
        memory.revise(first.id, supersedes=[third.id])


@pytest.mark.parametrize(
    "record", [Record("rules", "x"), Record("rule", "x", scope="team")], ids=["kind", "scope"]
)
def test_an_unknown_kind_or_scope_is_refused(project, memory, record):
    with pytest.raises(ErrataError, match="is one of"):
        memory.save(record)
    assert not (project / ".errata").exists()


def test_revising_a_status_resolves_by_the_same_rule(memory):
    rule, lesson = (memory.save(Record(kind, "Use tabs")).record for kind in ("rule", "lesson"))
    with pytest.raises(ErrataError, match="only lessons and decisions are resolved"):
        memory.revise(rule.id, status="resolved")
    assert memory.revise(lesson.id, status="resolved").record.resolved == dt.date.today()
    assert memory.journal.usage().of(lesson, "resolved").count == 1


def test_a_repeat_gives_a_record_what_it_lacked_and_is_no_recurrence(memory, errata):
    errata("add", "Use tabs")
    assert "updated" in errata("add", "Use tabs", "--always", "--path", "src/**").out
    [rule] = memory.search()
    assert (rule.always, rule.paths, memory.journal.usage().of(rule, "repeated").count) == (
        True,
        ("src/**",),
        0,
    )
    errata("add", "Use tabs", "--when", "indent the file")
    assert memory.journal.usage().of(rule, "repeated").count == 1


@pytest.mark.parametrize("more", [{"paths": ("docs/**",)}, {"expires": dt.date(2099, 1, 1)}])
def test_a_repeat_never_narrows_a_check(project, memory, more):
    write(project / ".errata/rules/todo.md", "---\nchecks: [{target: edit, forbid: TODO}]\n---\nNo TODO")
    with pytest.raises(ErrataError, match="would narrow its checks"):
        memory.save(Record("rule", "No TODO", **more))


def test_a_forget_that_was_cut_short_finishes_the_rest(memory, errata):
    ids = [memory.save(Record("rule", title)).record.id for title in ("One", "Two", "Three")]
    memory.forget(ids[0])
    ran = errata("forget", *ids)
    assert (ran.code, ran.err, memory.search()) == (0, f"Already in the trash: [{ids[0]}]\n", [])


@pytest.mark.parametrize("id", ["-x", 'say "hi"', "it's"])
def test_the_undo_runs_as_it_is_printed(project, memory, errata, id):
    write(project / ".errata/rules/odd.md", f"---\nid: {json.dumps(id)}\n---\nOdd")
    undo = errata("forget", "--", id).out.partition("To undo: ")[2]
    assert errata(*shlex.split(undo.removeprefix(memory.settings.command))).code == 0
    assert memory.get(id).title == "Odd"


def test_a_limit_of_any_size_is_taken(memory, errata):
    memory.save(Record("rule", "Use tabs"))
    assert "Use tabs" in errata("recall", "-n", "9" * 20, "use tabs").out


def test_a_project_is_written_when_the_state_folder_cannot_be(project, open_memory, tmp_path):
    memory = open_memory(state=write(tmp_path / "file", "") / "state")
    assert memory.get(memory.save(Record("rule", "Use tabs")).record.id).title == "Use tabs"


def test_one_id_is_resolved_like_a_list_of_one(memory):
    lesson = memory.save(Record("lesson", "Start the database first")).record
    assert [record.status for record in memory.resolve(lesson.id, "A script does it")] == ["resolved"]
