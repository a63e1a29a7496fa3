"""Linking lessons and pruning, through the real tools."""

import re
from statistics import mean

from benchmarks import sets
from benchmarks.harness import Client, Options, print_table, sandbox


def run(options: Options) -> None:
    model = options.model
    table = [
        ("Lessons shown an earlier one of their pattern", links(model)),
        *pairs(model).items(),
    ]
    print_table(
        "Learning",
        ("What", "Result"),
        [(name, f"{sum(hits)} of {len(hits)} ({mean(hits):.2f})") for name, hits in table],
    )


def links(model: str) -> list[bool]:
    """The lessons are logged in order, and without the names of their patterns."""
    patterns: dict[str, str | None] = {}
    found = []
    with sandbox(model) as box, Client(box) as client:
        for row in sets.rows("patterns/lessons.jsonl"):
            own, *shown = _ids(
                client.call(
                    "log", **{k: row[k] for k in ("category", "lesson", "what_happened", "user_wanted")}
                )
            )
            if row["pattern"] and row["pattern"] in patterns.values():
                found.append(any(patterns[id] == row["pattern"] for id in shown))
            patterns[own] = row["pattern"]
    return found


def pairs(model: str) -> dict[str, list[bool]]:
    """In one store: first one rule of each pair, then the others, and then it is pruned."""
    rows = sets.rows("patterns/rule-pairs.jsonl")
    with sandbox(model) as box, Client(box) as client:
        for side in ("a", "b"):
            for row in rows:
                row[f"{side} id"], *row["named"] = _ids(client.call("add_rule", title=row[side]))
        client.call("prune_rules", dry_run=False)
        kept = set(_ids(client.call("search", status="open", limit=100)))
    return {
        "Contradictions named on saving": [
            r["a id"] in r["named"] for r in rows if r["relation"] == "conflict"
        ],
        "Duplicates named on saving": [r["a id"] in r["named"] for r in rows if r["relation"] == "duplicate"],
        "Differing pairs whole after pruning": [
            {r["a id"], r["b id"]} <= kept for r in rows if r["relation"] != "duplicate"
        ],
    }


def _ids(answer: str) -> list[str]:
    return re.findall(r"(?m)^\[(.+?)\]", answer)
