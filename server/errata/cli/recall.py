from dataclasses import asdict
from typing import Annotated

import typer

from errata.cli.terminal import Json, kind_of, note, opened, print_json, print_table
from errata.records.display import gist
from errata.search.match import LIKELY, STRONG, Match
from errata.search.texts import keyword_text
from errata.search.words import shared_words


def run(
    task: Annotated[list[str], typer.Argument(help="What the agent would be asked.")],
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="At most this many matches.")] = 5,
    file: Annotated[str, typer.Option(help="Favour the records for this file, given from the root.")] = "",
    explain: Annotated[bool, typer.Option("--explain", help="Show why each record came.")] = False,
    as_json: Json = False,
) -> None:
    """Show the standing rules, then the records closest to a task."""
    query = " ".join(task)
    with opened(ranking=True) as memory:
        snapshot = memory.snapshot()
        closest = [
            m for m in memory.recall(query, limit + len(snapshot.standing), file=file) if not m.record.always
        ]
        matches = [*(Match(rule, 0.0, 0.0) for rule in snapshot.standing), *closest[:limit]]
        if as_json:
            print_json([asdict(match.record) | _reasons(match, query) for match in matches])
        elif not matches:
            note("No record matches.")
        elif explain:
            print_table(
                ("id", "why", "record"), ((m.record.id, _why(m, query), gist(m.record)) for m in matches)
            )
        else:
            print_table(
                ("id", "kind", "record"), ((m.record.id, kind_of(m.record), gist(m.record)) for m in matches)
            )
        if memory.models().names and not memory.ranker.embeddings():
            note(f"Keywords alone were used. To fetch the model, run {memory.settings.command} index")


def _reasons(match: Match, query: str) -> dict[str, object]:
    parts = {name: round(getattr(match, name), 2) for name in ("score", "meaning", "words", "lift")}
    return parts | {
        "strength": _strength(match),
        "shared_words": shared_words(query, keyword_text(match.record)),
    }


def _strength(match: Match) -> str:
    if match.record.always:
        return "standing"
    return "strong" if match.score >= STRONG else "likely" if match.score > LIKELY else "faint"


def _why(match: Match, query: str) -> str:
    if match.record.always:
        return "standing rule"
    words = " ".join(shared_words(query, keyword_text(match.record))[:3])
    parts = (("meaning", match.meaning, ""), ("words", match.words, f" ({words})"), ("file", match.lift, ""))
    return f"{_strength(match)}: " + " + ".join(f"{name} {n:.1f}{detail}" for name, n, detail in parts if n)
