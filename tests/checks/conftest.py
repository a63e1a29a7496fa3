import json
import shutil
import subprocess
import time

import pytest

from tests.conftest import git, write


@pytest.fixture
def rule(project):
    """Writes a rule with these checks by hand."""

    def write_rule(id, *checks, title="A rule"):
        listed = "".join(f"  - {json.dumps(check, ensure_ascii=False)}\n" for check in checks)
        return write(project / f".errata/rules/{id}.md", f"---\nchecks:\n{listed}---\n# {title}\n")

    return write_rule


@pytest.fixture
def turn(project, agent):
    return Turn(project, agent)


class Turn:
    """An agent at work: each call is announced, carried out unless it is denied, and reported."""

    def __init__(self, project, agent):
        self.project, self.agent = project, agent

    def commit(self, **files):
        """Before the conversation. `src__a_py` stands for src/a.py."""
        for name, text in files.items():
            write(self.project / name.replace("__", "/").replace("_", "."), text)
        git(self.project, "add", "--all")
        git(self.project, "commit", "--quiet", "--allow-empty", "--message", "Start")

    def write(self, path, content="x\n"):
        given = {"file_path": str(self.project / path), "content": content}
        answer = self.agent.before("Write", **given)
        if answer.permission != "deny":
            write(self.project / path, content)
            self.agent.hook("PostToolUse", tool_name="Write", tool_input=given)
        return answer

    def ask(self, command):
        return self.agent.before("Bash", command=command)

    def run(self, command):
        """In the real shell."""
        assert self.ask(command).permission != "deny"
        # A file's time lags the clock by up to a tick, so a write within one would seem to come first.
        time.sleep(0.02)
        done = subprocess.run(
            [shutil.which("bash"), "-c", command],
            cwd=self.project,
            capture_output=True,
            text=True,
            check=False,
        )
        return self.report(command, done.stdout + done.stderr, fails=done.returncode != 0)

    def pretend(self, command, output="", *, fails=False, **response):
        assert self.ask(command).permission != "deny"
        return self.report(command, output, fails=fails, **response)

    def report(self, command, output, *, fails, **response):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        if fails:
            return self.agent.hook("PostToolUseFailure", error=f"Exit code 1\n{output}", **call)
        return self.agent.hook("PostToolUse", tool_response={"stdout": output, **response}, **call)

    def stop(self, reply="Done.", again=False, **fields):
        """Why the agent is sent back, if it is."""
        answer = self.agent.hook("Stop", last_assistant_message=reply, stop_hook_active=again, **fields)
        return answer.get("reason", "")
