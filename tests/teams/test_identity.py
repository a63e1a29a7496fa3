"""A repository stays itself when it is moved or its origin changes, and is never taken for another."""

import shutil

import pytest

from errata import ErrataError, Record
from tests.conftest import git, write
from tests.teams.conftest import commit, repository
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


def test_a_fresh_clone_in_the_same_place_is_the_same_repository(project, tmp_path, open_memory):
    commit(project)
    clone = tmp_path.resolve() / "clone"
    git(tmp_path, "clone", "--quiet", str(project), str(clone))
    open_memory(start=clone).save(Record("rule", "Call me captain", scope="private"))
    # Kept aside, so that the new folder cannot have the old one's inode.
    clone.rename(tmp_path / "deleted")
    git(tmp_path, "clone", "--quiet", str(project), str(clone))
    assert titles(open_memory(start=clone)) == ["Call me captain"]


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
