"""Would Errata have prevented the mistakes that real people had to correct twice?"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks import sets, stores
from benchmarks.harness import Client, Options, print_table, sandbox
from benchmarks.player import Heard, Player
from benchmarks.sets import Row

OUTCOMES = ("stopped", "reviewed", "delivered", "missed")


@dataclass(frozen=True)
class Saved:
    id: str
    theme: str
    arguments: Row


@dataclass(frozen=True)
class Replayed:
    record: Saved
    outcome: str
    turns: int
    other_stops: int
    other_reviews: int
    records_sent: int


def run(options: Options) -> None:
    if not options.real:
        print("\nReal repeats are not replayed: that needs REAL=FOLDER.")
        return
    records, episodes = (
        sets.rows_at(folder(options.real) / f"{name}.jsonl") for name in ("records", "episodes")
    )
    results = list(replay(options.model, records, episodes))
    print_table(
        "Each real repeat",
        ("Correction", "Outcome", "Other stops", "Other reviews"),
        [(each.record.theme, each.outcome, each.other_stops, each.other_reviews) for each in results],
    )
    counts = Counter(each.outcome for each in results)
    for_review = [each.outcome for each in results if each.record.arguments.get("review")]
    turns = sum(each.turns for each in results)
    summary = [
        *((outcome.capitalize(), counts[outcome]) for outcome in OUTCOMES),
        (
            "Reviewed, of those whose record has `review`",
            f"{for_review.count('reviewed')} of {len(for_review)}",
        ),
        ("Other stops", f"{sum(each.other_stops for each in results)} in {turns} turns"),
        ("Other reviews", f"{sum(each.other_reviews for each in results)} in {turns} turns"),
        ("Records sent in a turn", sum(each.records_sent for each in results) / turns),
    ]
    print_table(f"{len(results)} real repeats", ("What", "Count"), summary)


def folder(real: Path) -> Path:
    """REAL may name the folder of the episodes, or the one above it."""
    return real if (real / "episodes.jsonl").exists() else real / "repeats"


def replay(model: str, records: Sequence[Row], episodes: Sequence[Row]) -> Iterator[Replayed]:
    """Each project's store also holds another team's records, and its briefing is full."""
    for project in dict.fromkeys(episode["project"] for episode in episodes):
        with sandbox(model) as box, Client(box) as client:
            player = Player(box, client)
            stores.fill_the_briefing(box.project)
            player.save_set("recall")
            saved = save_corrections(player, [row for row in records if row["project"] == project])
            for episode in episodes:
                if episode["project"] == project:
                    heard = player.play(_to_the_end(episode["events"]), episode["branch"])
                    yield _judged(heard, episode["theme"], saved)


def save_corrections(player: Player, rows: Sequence[Row]) -> list[Saved]:
    """With `next_arguments`, or with the plainer `arguments` if this version refuses those."""
    saved = []
    for row in rows:
        arguments = row.get("next_arguments") or row["arguments"]
        try:
            id = player.save("add_rule", arguments)
        except RuntimeError as refusal:
            print(f"Saved in its plainer form: {row['theme']}. {refusal}"[:200])
            arguments = row["arguments"]
            id = player.save("add_rule", arguments)
        saved.append(Saved(id, row["theme"], arguments))
    return saved


def reviewing(saved: Sequence[Saved]) -> set[str]:
    """The records that can send the agent back only for a review."""
    return {each.id for each in saved if each.arguments.get("review") and not each.arguments.get("checks")}


def _to_the_end(events: list[Row]) -> list[Row]:
    """An episode that ends with a call goes on to the end of its turn."""
    if events[-1]["hook_event_name"] == "Stop":
        return events
    return [*events, events[-1] | {"hook_event_name": "PostToolUse"}, {"hook_event_name": "Stop"}]


def _judged(heard: Sequence[Heard], theme: str, saved: Sequence[Saved]) -> Replayed:
    """Only the turn of the mistake counts: agents skip what they were told before."""
    record = next(each for each in saved if each.theme == theme)
    for_review = reviewing(saved)
    last_turn = [each for each in heard if each.turn == heard[-1].turn]
    stops = [each for each in last_turn if record.id in each.stopped_by]

    def is_review(stop: Heard, ids: set[str]) -> bool:
        return stop.event["hook_event_name"] == "Stop" and ids <= for_review

    if stops:
        outcome = "reviewed" if all(is_review(stop, {record.id}) for stop in stops) else "stopped"
    else:
        outcome = "delivered" if any(record.id in each.told for each in last_turn) else "missed"
    others = [each for each in heard if each.stopped_by and each not in stops]
    reviews = sum(is_review(each, each.stopped_by) for each in others)
    sent = sum(len(each.told) for each in heard)
    return Replayed(record, outcome, heard[-1].turn, len(others) - reviews, reviews, sent)
