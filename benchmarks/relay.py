"""The hook command that Gemini CLI, Copilot CLI and Cursor start for each event, shell included."""

import json
import subprocess
from pathlib import Path
from typing import Any

from benchmarks import stores
from benchmarks.harness import ERRATA, Options, Sandbox, print_table, sandbox, timed
from benchmarks.speed import PROMPTS, warm

_RECORDS = 1000
_COMMAND = "cd web && pnpm test --run 2>&1 | tail -20; git status --short"
_CALL = {
    "hook_event_name": "BeforeTool",
    "tool_name": "run_shell_command",
    "tool_input": {"command": _COMMAND},
}


def run(options: Options) -> None:
    with sandbox(options.model) as box:
        stores.fill(box.project, _RECORDS)
        box.run(*ERRATA, "index")
        box.run(*ERRATA, "install", "gemini")
        settings = json.loads(Path(box.env["HOME"], ".gemini/settings.json").read_bytes())
        command = settings["hooks"]["BeforeTool"][0]["hooks"][0]["command"]
        prompts = [{"hook_event_name": "BeforeAgent", "prompt": text} for text in PROMPTS]
        table = []
        for name, events in (("Before a command", [_CALL] * 60), ("At a prompt", prompts[:60])):
            with warm(box):
                served = timed(lambda event: _send(box, command, event), events)
            alone = timed(lambda event: _send(box, command, event), events[:4])
            table.append((name, served, alone))
    print_table(
        f"The installed hook command at {_RECORDS:,} records; x is the start of bare Python",
        ("Event", "Beside a server", "With none"),
        table,
    )


def _send(box: Sandbox, command: str, event: dict[str, Any]) -> None:
    sent = json.dumps({"session_id": "relayed", "cwd": str(box.project), **event})
    answer = subprocess.check_output(
        command, shell=True, input=sent, cwd=box.project, env=box.env, encoding="utf-8"
    )
    # A hook that gave up would be quick for the wrong reason.
    if "unchecked" in answer or "cannot start" in answer:
        raise RuntimeError(answer)
