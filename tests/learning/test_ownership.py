import shutil

import pytest

from errata.clients.claude_transcripts import ClaudeTranscript
from errata.learning.ownership import Owner, Ownership
from tests.clients.test_transcripts import assistant, transcript, use, user
from tests.conftest import git, write


def owner(memory, path):
    return Ownership(memory.project).of(ClaudeTranscript(path))


@pytest.mark.parametrize(
    ("start", "belongs"),
    [("shop", True), ("shop/deleted/web", True), ("tree", True), ("shop-web", False), ("shop/clone", False)],
)
def test_a_conversation_belongs_to_the_repository_in_which_it_started(project, memory, start, belongs):
    git(project, "commit", "--allow-empty", "--message", "Start")
    git(project, "worktree", "add", "../tree")
    git(project, "init", "clone")
    path = transcript(
        project.parent / "t.jsonl",
        {"type": "queue-operation"},
        user("Hi.", cwd=str(project.parent / start)),
        user("Hi.", cwd=str(project.parent if belongs else project)),
    )
    assert (owner(memory, path) is Owner.THIS_PROJECT) is belongs


@pytest.mark.parametrize(("start", "belongs"), [("notes", True), ("clone", False), ("../elsewhere", False)])
def test_a_plain_folder_has_the_conversations_below_it_that_no_project_has(home, open_memory, start, belongs):
    git(home, "init", "clone")
    path = transcript(home / "t.jsonl", user("Hi.", cwd=str(home / start)))
    assert (owner(open_memory(), path) is Owner.THIS_PROJECT) is belongs


def test_a_deleted_worktree_that_git_remembers_is_ours(project, memory):
    git(project, "commit", "--allow-empty", "--message", "Start")
    git(project, "worktree", "add", "--detach", "../tree")
    shutil.rmtree(project.parent / "tree")
    path = transcript(project.parent / "t.jsonl", user("Hi.", cwd=str(project.parent / "tree/web")))
    assert owner(memory, path) is Owner.THIS_PROJECT


@pytest.mark.parametrize(
    ("folder", "branch", "file", "expected"),
    [
        ("workspaces/shop/oslo", "gift-cards", "README.md", Owner.THIS_PROJECT),
        ("workspaces/shop/oslo", "merged-long-ago", "src/cart.py", Owner.THIS_PROJECT),
        ("trees/1", "gift-cards", "src/cart.py", Owner.THIS_PROJECT),
        ("shop-web", "main", "README.md", Owner.UNKNOWN),
        ("shop-web", "main", "src/page.ts", Owner.UNKNOWN),
        ("workshop", "main", "src/cart.py", Owner.UNKNOWN),
        ("trees/1", "main", "src/cart.py", Owner.UNKNOWN),
    ],
)
def test_a_pruned_worktree_is_ours_on_two_signs(project, memory, folder, branch, file, expected):
    write(project / "src/cart.py", "")
    write(project / "README.md", "")
    git(project, "commit", "--allow-empty", "--message", "Start")
    git(project, "branch", "gift-cards")
    gone = project.parent / folder
    path = transcript(
        project.parent / "t.jsonl",
        user("Hi.", cwd=str(gone), gitBranch=branch),
        assistant(use("Edit", file_path=str(gone / file))),
    )
    assert owner(memory, path) is expected
