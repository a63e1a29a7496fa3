"""Linking lessons and pruning, through the real tools."""

import json
import re
from statistics import mean

from benchmarks import sets
from benchmarks.harness import ERRATA, Client, Options, print_table, sandbox


def run(options: Options) -> None:
    model = options.model
    table = [
        *links(model).items(),
        *pairs(model).items(),
    ]
    print_table(
        "Learning",
        ("What", "Result"),
        [(name, f"{sum(hits)} of {len(hits)} ({mean(hits):.2f})") for name, hits in table],
    )


def links(model: str) -> dict[str, list[bool]]:
    """The lessons are logged in order, and without the names of their patterns."""
    patterns: dict[str, str | None] = {}
    shown: dict[str, list[str]] = {}
    repeats = []
    with sandbox(model) as box, Client(box) as client:
        for row in sets.rows("patterns/lessons.jsonl"):
            told = {key: row[key] for key in ("category", "lesson", "what_happened", "user_wanted")}
            own, *others = _ids(client.call("log", **told))
            if row["pattern"] and row["pattern"] in patterns.values():
                repeats.append(own)
            patterns[own], shown[own] = row["pattern"], others
        written = {each["id"]: each["related"] for each in json.loads(box.run(*ERRATA, "list", "--json"))}

    def are_right(own: str, others: list[str]) -> list[bool]:
        return [bool(patterns[own]) and patterns[other] == patterns[own] for other in others]

    return {
        "Repeats shown an earlier lesson of their pattern": [any(are_right(id, shown[id])) for id in repeats],
        "Repeats linked to one": [any(are_right(id, written[id])) for id in repeats],
        "Written links that are right": [hit for id in written for hit in are_right(id, written[id])],
    }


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
