import json

from tests.conftest import git, write


def rule(folder, id, check, title="", header=""):
    """A rule with one check, in a records folder."""
    text = f"---\n{header}checks: [{json.dumps(check)}]\n---\n# {title or id}\n"
    return write(folder / f"rules/{id}.md", text)


def forbid(folder, program, **more):
    return rule(folder, f"no-{program}", {"target": "command", "forbid": f"^{program}\\b"}, **more)


def repository(folder):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--quiet", "--initial-branch", "main")
    return folder.resolve()


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "-m", "work")


def add_submodule(parent, source, path):
    git(parent, "-c", "protocol.file.allow=always", "submodule", "--quiet", "add", str(source), path)
    commit(parent)


def run(agent, command, cwd, **fields):
    event = {"tool_name": "Bash", "tool_input": {"command": command}, "cwd": str(cwd)}
    return agent.hook("PreToolUse", **event, **fields)
