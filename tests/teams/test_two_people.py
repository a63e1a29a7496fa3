"""Two people, real git and a shared remote. At each step the right checks hold, and a change is told once."""

import json
import subprocess

import pytest

from errata import Record
from tests.conftest import git, write
from tests.teams.conftest import commit, forbid, run

PROGRAMS = ("npm", "yarn", "vim")


def banning(program, **more):
    check = {"target": "command", "forbid": f"^{program}\\b", "catches": [program], "allows": ["ls"]}
    return Record("rule", f"Never run {program}", checks=(check,), **more)


class Person:
    def __init__(self, folder, memory, agent):
        self.folder, self.memory, self.agent = folder, memory, agent

    def git(self, *arguments):
        git(self.folder, *arguments)

    def push(self):
        commit(self.folder)
        self.git("push", "--quiet", "origin", "main")

    def pull(self):
        """Says whether it merged."""
        pull = ["git", "pull", "--quiet", "--no-rebase", "origin", "main"]
        return subprocess.run(pull, cwd=self.folder, capture_output=True, check=False).returncode == 0

    def news(self, session="one"):
        """What the next event tells the user. The one after it tells nothing."""
        after = {"tool_name": "Bash", "tool_input": {"command": "git status"}, "cwd": str(self.folder)}
        first = self.agent.hook("PostToolUse", session_id=session, **after).notice
        assert run(self.agent, "ls", self.folder, session_id=session).notice == ""
        return first

    def blocked(self):
        return [name for name in PROGRAMS if run(self.agent, name, self.folder).permission == "deny"]


@pytest.fixture
def people(tmp_path, open_memory, connect):
    base, found = tmp_path.resolve(), []
    git(base, "init", "--quiet", "--bare", "--initial-branch", "main", "remote.git")
    for name in ("first", "second"):
        git(base, "clone", "--quiet", "remote.git", f"{name}/shop")
        own = {part: base / name / part for part in ("home", "cache", "state")}
        memory = open_memory(start=base / name / "shop", **own)
        found.append(Person(base / name / "shop", memory, connect(memory)))
        found[-1].git("symbolic-ref", "HEAD", "refs/heads/main")
        if name == "first":
            found[-1].push()
    return found


def test_a_rule_from_its_save_to_its_sharing(people, errata, monkeypatch):
    first, second = people
    assert first.news() == second.news() == ""

    npm = first.memory.save(banning("npm")).record
    first.push()
    assert (first.news(), first.blocked(), second.blocked()) == ("", ["npm"], [])

    assert second.pull()
    assert f"now apply: [{npm.id}] Never run npm (check)" in second.news()
    assert (second.news("another session"), second.blocked()) == ("", ["npm"])

    first.memory.revise(npm.id, why="One lock file")
    first.push()
    second.memory.revise(npm.id, why="It is slower")
    commit(second.folder)
    assert not second.pull()
    assert "conflict" in (news := second.news()) and "its last good version holds" in news
    assert "is off" not in news
    assert second.blocked() == ["npm"]
    second.git("checkout", "--theirs", ".")
    second.push()
    assert (second.news(), second.blocked()) == ("", ["npm"])

    yarn = second.memory.save(banning("yarn")).record
    assert (second.news(), second.blocked()) == ("", ["npm", "yarn"])
    second.git("stash", "--include-untracked")
    assert second.news() == f"Errata no longer enforces [{yarn.id}] Never run yarn (its file is gone)"
    assert second.blocked() == ["npm"]
    second.git("stash", "pop")
    assert second.news() == f"Errata again enforces [{yarn.id}] Never run yarn"

    second.memory.mute(npm.id)
    assert second.news() == f"Errata no longer enforces [{npm.id}] Never run npm (muted)"
    vim = second.memory.save(banning("vim", scope="private")).record
    second.push()
    assert first.pull()
    assert "Never run yarn" in (news := first.news()) and "npm" not in news and "vim" not in news
    assert (first.blocked(), second.blocked()) == (["npm", "yarn"], ["yarn", "vim"])

    assert second.memory.share(vim.id).scope == "project"
    second.push()
    assert first.pull()
    assert (second.news(), "Never run vim" in first.news()) == ("", True)
    assert (first.blocked(), second.blocked()) == (["npm", "yarn", "vim"], ["yarn", "vim"])


def test_a_pull_before_the_first_session_is_announced_and_a_clone_is_not(people):
    first, second = people
    forbid(first.folder / ".errata", "npm")
    write(first.folder / ".errata/rules/tone.md", "---\nalways: true\n---\nBe brief")
    first.push()
    assert first.news() == ""
    assert second.pull()
    assert "[no-npm] no-npm (check); [tone] Be brief (standing)" in second.news()


def test_the_last_good_version_holds_in_a_new_process_too(project, open_memory, connect):
    file = forbid(project / ".errata", "npm")
    open_memory().snapshot()
    write(file, f"<<<<<<< HEAD\n{file.read_text('utf-8')}=======\nOther\n>>>>>>> theirs\n")
    for _ in range(2):
        answer = run(connect(open_memory()), "npm", project, session_id=str(_))
        assert answer.permission == "deny" and "its last good version holds" in answer.notice
        assert "is off" not in answer.notice


def test_a_check_that_a_stash_alters_is_announced(project, agent):
    file = forbid(project / ".errata", "npm")
    commit(project)
    assert run(agent, "ls", project).notice == ""
    write(file, file.read_text("utf-8").replace("^npm", "^(npm|yarn)"))
    assert run(agent, "ls", project).notice == ""
    git(project, "stash")
    assert "changed rules now apply: [no-npm]" in run(agent, "yarn", project).notice
    assert run(agent, "yarn", project).notice == ""


def test_a_pull_that_rewords_a_standing_rule_is_announced(people):
    first, second = people
    for text in ("One line.", "Ten lines."):
        write(first.folder / ".errata/rules/tone.md", f"---\nalways: true\n---\n# Be brief\n{text}\n")
        first.push()
        assert second.pull() and "[tone] Be brief (standing)" in second.news()


def test_a_packages_rules_are_news_only_if_they_came_after_the_clone(project, errata):
    def told(package):
        event = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(project / package)}
        event |= {"tool_name": "Bash", "tool_input": {"command": "ls"}}
        return errata("hook", stdin=json.dumps(event)).json.get("systemMessage", "")

    forbid(project / "web/.errata", "jest")
    commit(project)
    assert told(".") == ""
    forbid(project / "api/.errata", "pip")
    # As in a merge that has stopped at a conflict.
    git(project, "add", "--all")
    assert (told("web"), "[no-pip]" in told("api")) == ("", True)


def test_a_conflict_in_a_rule_that_was_never_read_is_told_at_the_next_call(project, agent):
    assert run(agent, "ls", project).notice == ""
    check = "---\nchecks:\n  - target: command\n    forbid: ^npm\n---\n"
    write(project / ".errata/rules/a.md", f"{check}<<<<<<< HEAD\nMine\n=======\nOther\n>>>>>>> theirs\n")
    assert "a check is off" in run(agent, "npm", project).notice


@pytest.mark.parametrize(
    ("header", "reason"), [("expires: 2020-01-01\n", "(expired)"), ("", "(superseded by [new])")]
)
def test_the_user_hears_why_a_check_ended(project, agent, header, reason):
    forbid(project / ".errata", "npm")
    run(agent, "ls", project)
    forbid(project / ".errata", "npm", header=header)
    if not header:
        write(project / ".errata/rules/new.md", "---\nsupersedes: no-npm\n---\nnpm is fine")
    assert run(agent, "ls", project).notice.endswith(reason)
