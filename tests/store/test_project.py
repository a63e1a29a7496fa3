import subprocess
import sys

import pytest

from errata import ErrataError, Settings
from errata.store.git import git as run_git
from errata.store.project import Project
from tests.conftest import git


def find(start, **variables):
    start.mkdir(parents=True, exist_ok=True)
    return Project.find(Settings.from_env({"CLAUDE_PROJECT_DIR": str(start), **variables}))


def test_a_subfolder_belongs_to_the_repositorys_root(project):
    (project / "packages/web/.errata").mkdir(parents=True)
    assert find(project / "packages/web").folder == project / ".errata"


def test_outside_git_the_root_has_a_records_folder_that_is_not_the_central_one(home):
    (home / ".errata").mkdir()
    (home / "notes/.errata").mkdir(parents=True)
    assert find(home / "notes/deep").root == home / "notes"
    assert find(home / "plain").root is None
    assert find(home / "plain", ERRATA_HOME=str(home / "elsewhere")).root is None


@pytest.mark.parametrize(
    ("origin", "name"),
    [
        ("git@example.invalid:acme/store.git", "acme/store"),
        ("https://me:secret@example.invalid/acme/store/", "acme/store"),
        ("ssh://git@example.invalid:22/group/acme/store.git", "acme/store"),
        ("https://me:secret@example.invalid/store.git", "store"),
        ("https://me:secret@example.invalid:8443/store.git", "store"),
        ("https://example.invalid/store.git", "store"),
        ("/srv/git/store.git", "store"),
        ("C:\\git\\store", "store"),
    ],
)
def test_the_name_comes_from_origin_unless_it_is_set(project, origin, name):
    git(project, "remote", "add", "origin", origin)
    assert (find(project).name, find(project, ERRATA_PROJECT="mine").name) == (name, "mine")


@pytest.mark.parametrize("repository", ["shop", "shop.git"])
def test_a_linked_worktree_has_the_repositorys_name(project, repository):
    git(project, "commit", "--allow-empty", "-m", "first")
    git(project.parent, "clone", "--bare", "shop", "shop.git")
    git(project.parent / "shop.git", "remote", "remove", "origin")
    git(project.parent / repository, "worktree", "add", "../linked")
    assert find(project.parent / "linked").name == "shop"


def test_errata_dir_is_taken_from_the_root_and_each_folder_is_read_once(project, home):
    assert find(project / "src", ERRATA_DIR="docs/errata").folder == project / "docs/errata"
    assert [each.tier for each in find(project, ERRATA_DIR="~/.errata").folders] == ["private", "global"]


def test_a_failed_git_command_is_our_error(home):
    with pytest.raises(ErrataError, match="git log failed"):
        run_git(home, "log")


def test_git_does_not_read_our_standard_input(home):
    code = "from errata.store.git import git; git('.', 'hash-object', '--stdin'); print(input())"
    done = subprocess.run([sys.executable, "-c", code], input=b"protocol", capture_output=True, check=True)
    assert done.stdout.strip() == b"protocol"
