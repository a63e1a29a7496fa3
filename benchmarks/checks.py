"""What checks cost: before a call, after a command, and at the end of a turn."""

import json
from pathlib import Path
from statistics import median

from benchmarks.harness import Client, Options, Sandbox, print_table, sandbox, seconds, timed
from benchmarks.speed import wait_until_idle

CHECKS, FILES = 200, 2000
# Each has a number of its own in place of N.
_MIX = (
    {"target": "command", "forbid": r"^toolN (install|add)\b", "runners": True},
    {"target": "script", "forbid": r"\bSKIP_N=1\b", "cwd": "web"},
    {"target": "edit", "forbid": r"\blegacyN\(", "paths": "src/**"},
    {"target": "removed", "forbid": r"^// keep N\b"},
    {"target": "path", "forbid": r"^generatedN/"},
    {"target": "finish", "require": r"^make testN\b", "paths": "serviceN/"},
    {"target": "before", "command": r"^deployN\b", "require": r"^make lintN\b"},
    {"target": "message", "forbid": r"\bWIP-N\b"},
    {"target": "tool", "forbid": r"^mcp__serverN__delete"},
    {"target": "code", "language": "typescript", "forbid": "legacyN($$$)"},
)
_CODE = "".join(f"export const value{line} = compute({line}, options);\n" for line in range(60))
_SCRIPT = {"command": "python generate.py"}
_CALLS = {
    "Bash": ("Bash", {"command": "cd web && pnpm test --run 2>&1 | tail -20; git status --short"}),
    "a commit": ("Bash", {"command": "git add -A && git commit -m 'Mend the cart'"}),
    "an MCP tool": ("mcp__tracker__create_issue", {"title": "The cart is empty"}),
}


def run(options: Options) -> None:
    with sandbox("none") as box:
        _fill(box.project)
        box.run("git", "add", "--all")
        box.run("git", "commit", "--quiet", "--message", "Start")
        with Client(box) as client:
            wait_until_idle(client)
            table = [*_before_calls(client), *_around_a_script(box, client)]
    print_table(f"{CHECKS} checks of ten targets, {FILES:,} files", ("What", "Takes"), table)


def _fill(project: Path) -> None:
    files = {f"src/part{number % 50}/file{number}.ts": _CODE for number in range(FILES)}
    for number in range(CHECKS):
        check = json.dumps(_MIX[number % len(_MIX)]).replace("N", str(number))
        files[f".errata/rules/rule{number}.md"] = f"---\nchecks: [{check}]\n---\n# Rule {number}\n"
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text, encoding="utf-8")


def _before_calls(client: Client) -> list[tuple[str, object]]:
    def send(call: tuple[str, object]) -> None:
        answer = client.hook("PreToolUse", "timed", tool_name=call[0], tool_input=json.dumps(call[1]))
        assert not answer, answer

    table: list[tuple[str, object]] = []
    for name, call in _CALLS.items():
        table.append((f"PreToolUse for {name}", timed(send, [call] * 60)))
    # A file that lacks a pattern's longest word is not parsed.
    words = " ".join(f"legacy{number}" for number in range(CHECKS))
    for name, code in (
        ("a Write", _CODE),
        ("a Write that every `code` check parses", f"// {words}\n{_CODE}"),
    ):
        # Each is another text, or the parser would have it already.
        writes = [("Write", {"file_path": "src/cart.ts", "content": f"{code}go({n})\n"}) for n in range(60)]
        table.append((f"PreToolUse for {name}", timed(send, writes)))
    return table


def _around_a_script(box: Sandbox, client: Client) -> list[tuple[str, object]]:
    """In each turn, one script changes one file."""
    call = {"tool_name": "Bash", "tool_input": json.dumps(_SCRIPT)}
    events = {
        "PreToolUse for a turn's first command": ("PreToolUse", call),
        "PostToolUse for a command that changed a file": ("PostToolUse", call),
        "The end of that turn": ("Stop", {"last_assistant_message": "Done."}),
    }
    times: dict[str, list[float]] = {name: [] for name in events}
    statuses = []
    for turn in range(15):
        client.hook("UserPromptSubmit", "turns", prompt="go on")
        for name, (event, fields) in events.items():
            if event == "PostToolUse":
                (box.project / f"src/part{turn}/file{turn}.ts").write_text(f"{_CODE}go()\n", encoding="utf-8")
            times[name].append(seconds(lambda e=event, f=fields: client.hook(e, "turns", **f)))  # type: ignore[misc]
        statuses.append(seconds(lambda: box.run("git", "status", "--short")))
    return [
        (name, f"{median(each) / median(statuses):.2f} x `git status` ({median(each) * 1000:.1f} ms)")
        for name, each in times.items()
    ]
