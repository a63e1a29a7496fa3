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
        found = memory.recall(query, limit + len(snapshot.standing), file=file)
        closest = [match for match in found if not match.record.always][:limit]
        matches = [Match(rule, 0.0, 0.0) for rule in snapshot.standing] + closest
        if as_json:
            print_json([asdict(match.record) | _reasons(match, query) for match in matches])
        elif not matches:
            note("No record matches.")
        elif explain:
            rows = [(match.record.id, _why(match, query), gist(match.record)) for match in matches]
            print_table(("id", "why", "record"), rows)
        else:
            rows = [(match.record.id, kind_of(match.record), gist(match.record)) for match in matches]
            print_table(("id", "kind", "record"), rows)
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
    if match.score >= STRONG:
        return "strong"
    return "likely" if match.score > LIKELY else "faint"


def _why(match: Match, query: str) -> str:
    if match.record.always:
        return "standing rule"
    parts = []
    if match.meaning:
        parts.append(f"meaning {match.meaning:.1f}")
    if match.words:
        words = " ".join(shared_words(query, keyword_text(match.record))[:3])
        parts.append(f"words {match.words:.1f} ({words})")
    if match.lift:
        parts.append(f"file {match.lift:.1f}")
    return f"{_strength(match)}: {' + '.join(parts)}"
