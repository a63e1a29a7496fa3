"""What many packages, many subagents and many ids cost, each against a plain case in the same run."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks import stores
from benchmarks.harness import ERRATA, Client, Options, Sandbox, print_table, sandbox, seconds
from benchmarks.speed import PROMPTS, warm

_PACKAGES, _WITH_RECORDS, _RECORDS, _SUBAGENTS = 200, 20, 1000, 200
_ROUNDS = 150


def run(options: Options) -> None:
    table = []
    with sandbox(options.model) as flat, sandbox(options.model) as monorepo:
        _lay_out(flat, spread=False)
        _lay_out(monorepo, spread=True)
        with warm(flat) as one, warm(monorepo) as many:
            for name, event in (("PreToolUse", _write), ("Prompt hook", _prompt)):
                ratio = _compared(lambda n, e=event: e(one, flat, n), lambda n, e=event: e(many, monorepo, n))
                table.append((f"{name}, {_PACKAGES} packages against one folder", ratio))
            for number in range(_SUBAGENTS):
                one.hook("SubagentStart", "crowded", agent_id=f"agent{number}")
            one.hook("SubagentStart", "quiet", agent_id="agent0")
            ratio = _compared(
                lambda n: _write(one, flat, n, "quiet"), lambda n: _write(one, flat, n, "crowded")
            )
            table.append((f"PreToolUse, {_SUBAGENTS} subagents against one", ratio))
    few, more = _forget(100), _forget(1000)
    table.append(("Forget 1,000 of 3,000 records against 100 of 300", f"{more / few:.1f} x ({more:.1f} s)"))
    print_table("Places and sessions", ("What", "Takes"), table)


def _lay_out(box: Sandbox, *, spread: bool) -> None:
    for number in range(_PACKAGES):
        (box.project / f"packages/p{number}/src").mkdir(parents=True)
    for number, file in enumerate(stores.fill(box.project, _RECORDS)):
        if spread and number % 5:
            package = box.project / f"packages/p{number // 5 % _WITH_RECORDS}"
            os.renames(file, package / file.relative_to(box.project))
    box.run(*ERRATA, "index")


def _write(client: Client, box: Sandbox, number: int, session: str = "timed") -> None:
    file = Path(box.project, f"packages/p{number % (2 * _WITH_RECORDS)}/src/cart.ts")
    given = json.dumps({"file_path": str(file), "content": "export const total = 1;\n"})
    client.hook("PreToolUse", session, tool_name="Write", tool_input=given)


def _prompt(client: Client, box: Sandbox, number: int) -> None:
    client.hook("UserPromptSubmit", "timed", prompt=PROMPTS[number % len(PROMPTS)])


def _compared(plain: Callable[[int], None], other: Callable[[int], None]) -> str:
    """In turns, so that both meet the same load."""
    pairs = [(seconds(lambda n=n: plain(n)), seconds(lambda n=n: other(n))) for n in range(_ROUNDS)]
    first, second = (median(times) for times in zip(*pairs, strict=True))
    return f"{second / first:.2f} x ({second * 1000:.1f} ms against {first * 1000:.1f} ms)"


def _forget(count: int) -> float:
    with sandbox("none") as box:
        stores.fill(box.project, 3 * count)
        box.run(*ERRATA, "list")
        ids = [record.id for record in stores.synthetic(count)]
        return seconds(lambda: box.run(*ERRATA, "forget", *ids))
