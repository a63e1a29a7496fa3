"""A repository stays itself when it is moved or its origin changes, and is never taken for another."""

import shutil
import tempfile

import pytest

from errata import ErrataError, Record
from tests.conftest import git, write
from tests.teams.conftest import commit, repository, run
from tests.trust.test_old_data import lay_out


def titles(memory):
    return sorted(record.title for record in memory.search())


def test_the_trash_the_journal_and_private_records_follow_a_move(project, open_memory):
    before = open_memory()
    before.forget(before.save(Record("rule", "Use tabs")).record.id)
    private = before.save(Record("rule", "Call me captain", scope="private")).record
    moved = open_memory(start=project.rename(project.with_name("shop2")))
    assert [each.title for each in moved.trash.contents()] == ["Use tabs"]
    assert moved.journal.usage().of(moved.get(private.id), "saved").count == 1

    newcomer = open_memory(start=repository(project))
    assert (titles(newcomer), newcomer.trash.contents()) == ([], [])


def test_what_the_first_release_stored_follows_a_move(project, errata, monkeypatch):
    lay_out(project)
    before = errata("restore", "--json").json, errata("stats", "--json").json
    monkeypatch.chdir(project.rename(project.with_name("shop2")))
    trash, stats = errata("restore", "--json").json, errata("stats", "--json").json
    assert len(trash) > 1 and trash == before[0]
    assert str(stats).replace("shop2", "shop") == str(before[1])


def test_a_running_server_says_that_its_folder_is_gone(project, agent, memory, home, monkeypatch):
    memory.save(Record("rule", "Use tabs"))
    monkeypatch.chdir(home)
    project.rename(project.with_name("shop2"))
    with pytest.raises(ErrataError, match="is gone"):
        memory.save(Record("rule", "Use pnpm"))
    assert "is gone" in agent.prompt("hello").notice
    assert not project.exists()


def test_a_copy_is_another_repository(project, open_memory):
    open_memory().save(Record("rule", "Call me captain", scope="private"))
    copy = shutil.copytree(project, project.with_name("copy"))
    assert (titles(open_memory(start=copy)), titles(open_memory())) == ([], ["Call me captain"])


def test_a_moved_repository_keeps_its_own_when_a_copy_of_it_is_opened_first(project, open_memory):
    open_memory().save(Record("rule", "Call me captain", scope="private"))
    moved = project.rename(project.with_name("shop2"))
    copy = shutil.copytree(moved, project.with_name("copy"))
    # So far, that is just what a move to another disk looks like.
    open_memory(start=copy).save(Record("rule", "Be brief", scope="private"))
    for folder in (moved, copy, moved):
        assert titles(open_memory(start=folder)) == ["Be brief", "Call me captain"]
    assert titles(open_memory(start=shutil.copytree(moved, project.with_name("later")))) == []


def drop_git(folder):
    (folder / ".git").rename(tempfile.mkdtemp(dir=folder.parent) + "/git")


@pytest.mark.parametrize("steps", [[repository], [repository, drop_git], [repository, drop_git, repository]])
def test_a_folder_stays_itself_when_git_comes_and_goes(home, open_memory, steps):
    folder = write(home / "notes/.errata/rules/tone.md", "Be brief").parents[2]
    plain = open_memory(start=folder)
    plain.forget("tone")
    private = plain.save(Record("rule", "Call me captain", scope="private")).record
    for step in steps:
        step(folder)
        memory = open_memory(start=folder)
        assert [each.id for each in memory.trash.contents()] == ["tone"]
        assert memory.journal.usage().of(memory.get(private.id), "saved").count == 1


def test_a_repository_that_is_started_over_stays_itself(project, open_memory):
    open_memory().save(Record("rule", "Call me captain", scope="private"))
    drop_git(project)
    assert titles(open_memory(start=repository(project))) == ["Call me captain"]


def test_what_began_as_a_plain_folder_follows_a_move_and_leaves_nothing_behind(home, open_memory):
    (home / "notes/.errata").mkdir(parents=True)
    open_memory(start=home / "notes").save(Record("rule", "Call me captain", scope="private"))
    open_memory(start=repository(home / "notes"))
    moved = (home / "notes").rename(home / "moved")
    (home / "notes/.errata").mkdir(parents=True)
    assert titles(open_memory(start=home / "notes")) == []
    assert titles(open_memory(start=moved)) == ["Call me captain"]


def test_a_server_that_outlasts_git_init_saves_where_the_next_one_looks(home, open_memory, connect):
    folder = write(home / "notes/.errata/rules/tone.md", "Be brief").parents[2]
    agent = connect(open_memory(start=folder))
    run(agent, "git init", folder)
    run(agent, "ls", repository(folder))
    agent.save("add_rule", title="Call me captain", scope="private")
    assert titles(open_memory(start=folder)) == ["Be brief", "Call me captain"]


def test_a_server_with_no_hooks_finds_the_project_that_its_folder_becomes(home, open_memory, connect):
    (home / "new").mkdir()
    agent = connect(open_memory(start=home / "new"))
    repository(home / "new")
    assert "] .errata/rules/use-tabs" in agent.call("add_rule", title="Use tabs")


def test_a_clone_of_something_else_in_the_same_folder_is_another_repository(project, open_memory):
    git(project, "remote", "add", "origin", "git@example.invalid:acme/shop.git")
    open_memory().save(Record("rule", "Call me captain", scope="private"))
    # A file system gives a deleted folder's inode to the next one.
    (project / ".git/errata-id").unlink()
    git(project, "remote", "set-url", "origin", "git@example.invalid:rival/store.git")
    assert titles(open_memory()) == []


def test_a_fresh_clone_in_the_same_place_is_the_same_repository(project, tmp_path, open_memory):
    commit(project)
    clone = tmp_path.resolve() / "clone"
    git(tmp_path, "clone", "--quiet", str(project), str(clone))
    open_memory(start=clone).save(Record("rule", "Call me captain", scope="private"))
    # Kept aside, so that the new folder cannot have the old one's inode.
    clone.rename(tmp_path / "deleted")
    git(tmp_path, "clone", "--quiet", str(project), str(clone))
    assert titles(open_memory(start=clone)) == ["Call me captain"]


def test_a_fresh_clone_of_an_origin_that_was_added_later_is_the_same_repository(
    project, tmp_path, open_memory
):
    open_memory().save(Record("rule", "Use tabs"))
    commit(project)
    git(tmp_path, "clone", "--quiet", "--bare", str(project), "shop.git")
    git(project, "remote", "add", "origin", str(tmp_path / "shop.git"))
    open_memory().save(Record("rule", "Call me captain", scope="private"))
    drop_git(project)
    git(tmp_path, "clone", "--quiet", "shop.git", "fresh")
    (tmp_path / "fresh/.git").rename(project / ".git")
    assert "Call me captain" in titles(open_memory())


def test_central_records_stay_with_their_repository_when_origin_changes(project, home, open_memory):
    git(project, "remote", "add", "origin", "git@example.invalid:acme/shop.git")
    open_memory(records_dir=home / ".errata").save(Record("rule", "Use tabs"))
    git(project, "remote", "set-url", "origin", "git@example.invalid:me/shop-fork.git")
    assert titles(open_memory(records_dir=home / ".errata")) == ["Use tabs"]


def test_two_repositories_of_one_name_keep_their_central_records_apart(project, home, open_memory):
    twin, central = repository(home / "elsewhere/shop"), home / ".errata"
    open_memory(records_dir=central).save(Record("rule", "Use tabs"))
    open_memory(records_dir=central, start=twin).save(Record("rule", "Use spaces"))
    assert titles(open_memory(records_dir=central)) == ["Use tabs"]
    assert titles(open_memory(records_dir=central, start=twin)) == ["Use spaces"]


def test_with_a_home_that_cannot_be_written_a_record_is_still_saved_in_the_project(
    project, home, open_memory
):
    # Not even root can make a folder below a file.
    closed = write(home / "closed", "")
    memory = open_memory(**{place: closed / place for place in ("home", "cache", "state")})
    memory.save(Record("rule", "Use tabs"))
    assert len(list(project.glob(".errata/rules/use-tabs-*.md"))) == 1
