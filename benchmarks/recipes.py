"""With every recipe on, which of the commands that real agents ran are stopped? None of them is run."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.harness import Client, Options, print_table, sandbox
from errata.checks import recipes
from errata.clients.claude_transcripts import ClaudeTranscript
from errata.records.display import one_line

_ROOT = "/project"

Command = tuple[str, str]
"""The folder in which it ran, and its text. The project is at `_ROOT`."""


def _listed(file: Path) -> Iterator[Command]:
    with file.open(encoding="utf-8") as lines:
        for line in lines:
            yield _ROOT, json.loads(line)["command"]


def _in_transcripts(folder: Path) -> Iterator[Command]:
    for transcript in ClaudeTranscript.below(folder):
        root = transcript.start().folder or _ROOT
        for step in transcript.steps():
            event = step.event
            if (event.hook_event_name, event.tool_name) == ("PreToolUse", "Bash"):
                yield (
                    (event.cwd or root).replace(root, _ROOT),
                    event.input_text("command").replace(root, _ROOT),
                )


def _report(name: str, commands: Iterable[Command]) -> None:
    distinct = dict.fromkeys(commands)
    stopped = []
    with sandbox("none") as box:
        rules = box.project / ".errata/rules"
        rules.mkdir(parents=True)
        for file in recipes.files().values():
            (rules / file.name).write_bytes(file.read_bytes())
        box.run("git", "add", ".")
        box.run("git", "commit", "--quiet", "--message=recipes")
        box.run("git", "switch", "--quiet", "--create", "feature")
        with Client(box) as client:
            for number, (folder, text) in enumerate(distinct):
                cwd, command = (part.replace(_ROOT, str(box.project)) for part in (folder, text))
                event = {"hook_event_name": "PreToolUse", "session_id": str(number), "cwd": cwd}
                answer = json.loads(
                    client.call("hook", **event, tool_name="Bash", tool_input={"command": command})
                )
                output = answer.get("hookSpecificOutput", {})
                if decision := output.get("permissionDecision"):
                    rule = re.findall(r"\[([\w-]+)\]", output["permissionDecisionReason"])[0]
                    stopped.append((rule, decision, one_line(text, 150).replace("|", r"\|")))
    counts = Counter((rule, decision) for rule, decision, _ in stopped)
    title = f"All recipes on {len(distinct):,} distinct commands of {name}"
    print_table(title, ("Recipe", "Answer", "Commands"), [(*key, count) for key, count in counts.items()])
    print_table("Each of them, to be read", ("Recipe", "Answer", "Command"), sorted(stopped))


def run(options: Options) -> None:
    if options.real:
        _report("commands.jsonl", _listed(options.real / "commands.jsonl"))
    if options.transcripts:
        _report("the transcripts", _in_transcripts(options.transcripts))
    if not (options.real or options.transcripts):
        print("\nThe recipes are measured on real commands: give REAL or TRANSCRIPTS.")
