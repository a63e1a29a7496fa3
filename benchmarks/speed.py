"""Latency, start and memory, each against a baseline taken in the same run."""

import json
import time
from pathlib import Path
from statistics import median

import psutil

from benchmarks import plot, sets, stores
from benchmarks.harness import (
    ERRATA,
    Client,
    Options,
    Sandbox,
    Timing,
    print_table,
    python,
    sandbox,
    seconds,
    timed,
)
from errata.search.words import is_small_talk

PROMPTS = [prompt.text for prompt in sets.prompts("recall") if not is_small_talk(prompt.text)]
_CODE = "".join(f"export const value{line} = compute({line}, options);\n" for line in range(30))
_CALLS = {
    "Bash": {"command": "cd web && pnpm test --run 2>&1 | tail -20; git status --short"},
    "Write": {"file_path": "src/part3/cart.ts", "content": _CODE},
    "Read": {"file_path": "src/part3/cart.ts"},
}


def run(options: Options) -> None:
    model, static, sizes = options.model, options.static, options.sizes
    curves: dict[str, dict[int, Timing]] = {}
    # A transformer would take half an hour over the largest store.
    for name, setting, most in (("default model", model, 10_000), ("static model", static, 100_000)):
        table = []
        for size in (size for size in sizes if size <= most and (setting or name == "default model")):
            with sandbox(setting) as box:
                files = stores.fill(box.project, size)
                indexing = seconds(lambda box=box: box.run(*ERRATA, "index"))  # type: ignore[misc]
                with warm(box) as client:
                    hook = timed(lambda text: client.hook("UserPromptSubmit", "timed", prompt=text), PROMPTS)
                    recall = timed(lambda text: client.call("recall_corrections", task=text), PROMPTS)
                    memory = psutil.Process(client.process.pid).memory_info().rss / 1e6
                    edit = _hand_edit(client, files[-1])
                    table.append(
                        (f"{size:,}", hook, recall, f"{memory:.0f} MB", f"{edit:.2f} s", f"{indexing:.1f} s")
                    )
                    curves.setdefault(name, {})[size] = hook
                    if (name, size) == ("default model", 1000):
                        _tool_calls_and_start(box, client)
        if table:
            columns = (
                "Records",
                "Prompt hook",
                "One recall",
                "Memory",
                "A hand edit shows in",
                "First index",
            )
            print_table(
                f"With the {name}; x is the start of bare Python ({hook.bare * 1000:.0f} ms)", columns, table
            )
    if options.plot:
        plot.draw(curves, options.plot)


def warm(box: Sandbox) -> Client:
    client = Client(box)
    wait_until_idle(client)
    client.hook("UserPromptSubmit", "timed", prompt=PROMPTS[0])
    return client


def wait_until_idle(client: Client) -> None:
    server = psutil.Process(client.process.pid)
    while server.cpu_percent(interval=0.5) > 5:
        continue


def _hand_edit(client: Client, file: Path) -> float:
    began = time.perf_counter()
    file.write_text("# Feed the axolotl before each deploy\n", encoding="utf-8")
    while "axolotl" not in client.call("recall_corrections", task="feed the axolotl"):
        continue
    return time.perf_counter() - began


def _tool_calls_and_start(box: Sandbox, client: Client) -> None:
    table: list[tuple[str, object]] = []
    for tool, given in _CALLS.items():
        event = {"tool_name": tool, "tool_input": json.dumps(given)}
        timing = timed(lambda fields: client.hook("PreToolUse", "timed", **fields), [event] * 90)
        table.append((f"PreToolUse for {tool}, {stores.CHECKS} checks", timing))
    table.append(
        ("An event that needs no work", timed(lambda name: client.hook(name, "timed"), ["SessionEnd"] * 90))
    )

    server = psutil.Process(client.process.pid)
    before = sum(server.cpu_times()[:2])
    time.sleep(5)
    table.append(("Processor time in 5 idle seconds", f"{sum(server.cpu_times()[:2]) - before:.2f} s"))
    starts, imports = [], []
    for _ in range(5):
        imports.append(python("from mcp.server import MCPServer"))
        with Client(box) as fresh:
            starts.append(fresh.start_seconds)
    start = f"{median(starts) / median(imports):.2f} x importing the SDK's server ({median(starts):.2f} s)"
    print_table("At 1,000 records", ("What", "Takes"), [*table, ("Start until tools are listed", start)])
