"""`errata check --history` streams: ten times the transcripts take ten times as long, in the same memory."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness import Options, Sandbox, print_table, sandbox
from errata.checks import recipes

_TURNS = 20
_COMMANDS = ("git status && git diff --stat", "rm -rf dist && npm run build", "pytest -q | tail -5")
# The command's own processor time, after its imports, and its peak memory.
_MEASURED = """
import resource, sys, time
from errata.cli import application, main
application()
began = time.process_time()
main(sys.argv[1:])
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.process_time() - began, peak)
"""
# A process inherits the peak of the one that starts it, and this one may hold a model.
_STARTER = "import subprocess, sys; subprocess.run(sys.argv[1:], check=True, stderr=subprocess.DEVNULL)"


class Cost(NamedTuple):
    conversations: int
    megabytes: float
    seconds: float
    memory: float


def _entries(project: Path, name: str, turns: int) -> Iterator[dict[str, Any]]:
    def entry(type: str, content: object) -> dict[str, Any]:
        return {"type": type, "cwd": str(project), "gitBranch": "fix", "message": {"content": content}}

    for turn in range(turns):
        yield entry("user", "Go on with the refunds")
        edit = {"file_path": f"{project}/src/{turn % 7}.ts", "old_string": "a()", "new_string": f"b({turn})"}
        commands = [*_COMMANDS, "git push -f" if turn % 10 == 0 else "git push"]
        calls = [("Edit", edit), *(("Bash", {"command": command}) for command in commands)]
        for number, (tool, given) in enumerate(calls):
            id = f"{name}-{turn}-{number}"
            yield entry("assistant", [{"type": "tool_use", "id": id, "name": tool, "input": given}])
            yield entry("user", [{"type": "tool_result", "tool_use_id": id, "content": "a line\n" * 800}])
        yield entry("assistant", [{"type": "text", "text": "Done."}])


def _generated(box: Sandbox, conversations: int, turns: int) -> Path:
    folder = box.project.parent / f"{conversations} of {turns}"
    folder.mkdir()
    for number in range(conversations):
        with (folder / f"{number}.jsonl").open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(each) + "\n" for each in _entries(box.project, str(number), turns))
    return folder


def _cost(box: Sandbox, folder: Path) -> Cost:
    arguments = ("check", "--history", "--json", "--transcripts", str(folder))
    output = box.run(sys.executable, "-c", _STARTER, sys.executable, "-c", _MEASURED, *arguments)
    answer, _, measures = output.strip().rpartition("\n")
    seconds, peak = map(float, measures.split())
    size = sum(file.stat().st_size for file in folder.rglob("*.jsonl"))
    return Cost(json.loads(answer)["conversations"], size / 1e6, seconds, peak / 1e6)


def run(options: Options) -> None:
    if sys.platform == "win32":
        print("\nThe memory of --history is not measured on Windows.")
        return
    with sandbox("none") as box:
        rules = box.project / ".errata/rules"
        rules.mkdir(parents=True)
        for file in recipes.files().values():
            (rules / file.name).write_bytes(file.read_bytes())
        small = _cost(box, _generated(box, 5, _TURNS))
        costs = {
            "Generated": small,
            "Ten times as many": _cost(box, _generated(box, 50, _TURNS)),
            "Ten times as long": _cost(box, _generated(box, 5, 10 * _TURNS)),
        }
        if options.transcripts:
            costs["Real"] = _cost(box, options.transcripts.resolve())
    print_table(
        "All recipes on past conversations",
        ("Transcripts", "Conversations", "MB", "CPU seconds", "Peak MB", "Times the first's seconds"),
        [(name, *cost, cost.seconds / small.seconds) for name, cost in costs.items()],
    )
