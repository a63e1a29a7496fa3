"""What Errata costs in whole real conversations: records that do not fit, reviews, and time."""

from collections.abc import Sequence
from itertools import islice
from statistics import mean, median

from benchmarks import replay, sets, speed, stores, transcripts
from benchmarks.harness import ERRATA, Client, Options, print_table, python, sandbox
from benchmarks.player import Heard, Player
from benchmarks.transcripts import Recording

_CONVERSATIONS, _TIMED_CONVERSATIONS = 100, 8


def run(options: Options) -> None:
    if not options.transcripts:
        print("\nReal conversations are not replayed: that needs TRANSCRIPTS=FOLDER.")
        return
    sample = transcripts.sample(options.transcripts)
    # Of entireio/cli's, the thresholds were chosen on the first hundred alone.
    for name in ("The first", "The next"):
        if recordings := list(islice(sample, _CONVERSATIONS)):
            title = f"{name} {len(recordings)} real conversations"
            print_table(title, ("What", "Figure"), _figures(options, recordings))


def _figures(options: Options, recordings: Sequence[Recording]) -> list[tuple[str, str]]:
    table = [noise(options.model, recordings), *timings(options.model, recordings[:_TIMED_CONVERSATIONS])]
    if options.real:
        corrections = sets.rows_at(replay.folder(options.real) / "records.jsonl")
        table += interruptions(options.model, recordings, corrections)
    return table


def noise(model: str, recordings: Sequence[Recording]) -> tuple[str, str]:
    with sandbox(model) as box, Client(box) as client:
        player = Player(box, client)
        stores.fill_the_briefing(box.project)
        player.save_set("recall")
        heard = _played(player, recordings)
    prompts = _of(heard, "UserPromptSubmit")
    sent, with_prompts = (sum(len(each.told) for each in some) / len(prompts) for some in (heard, prompts))
    figure = f"{sent:.2f}, of which {with_prompts:.2f} with the prompt ({len(prompts)} turns)"
    return "Records a turn, from another team's store", figure


def interruptions(
    model: str, recordings: Sequence[Recording], rows: Sequence[sets.Row]
) -> list[tuple[str, str]]:
    """With the corrections of the project that has the most, less their checks."""
    projects = [row["project"] for row in rows]
    project = max(projects, key=projects.count)
    with sandbox(model) as box, Client(box) as client:
        player = Player(box, client)
        for row in rows:
            if row["project"] == project:
                player.save("add_rule", row["next_arguments"] | {"checks": []})
        heard = _played(player, recordings)
    turns = len(_of(heard, "UserPromptSubmit"))
    reviews, holds = (
        sum(bool(each.stopped_by) for each in _of(heard, name)) for name in ("Stop", "PreToolUse")
    )
    finished = len(_of(heard, "Stop")) - reviews
    return [
        (
            f"Finished turns that end in a review ({project})",
            f"{reviews / finished:.2f} ({reviews} of {finished})",
        ),
        ("Commands held a turn", f"{holds / turns:.2f} ({holds} in {turns} turns)"),
    ]


def timings(model: str, recordings: Sequence[Recording]) -> list[tuple[str, str]]:
    heard: list[Heard] = []
    starts: list[float] = []
    with sandbox(model) as box:
        stores.fill(box.project, 1000)
        box.run(*ERRATA, "index")
        with speed.warm(box) as client:
            player = Player(box, client)
            for recording in recordings:
                heard += _played(player, [recording])
                starts += [python() for _ in range(3)]
    acting = [each for each in heard if each.event.get("tool_name") in ("Bash", "Write", "Edit")]
    seconds = sum(each.seconds for each in acting) / len(_of(acting, "PreToolUse"))
    prompt = mean(each.seconds for each in _of(heard, "UserPromptSubmit"))

    def cost(seconds: float) -> str:
        return f"{seconds * 1000:.1f} ms ({seconds / median(starts):.2f} starts of bare Python)"

    return [
        ("Mean of both hooks of a write or a command, at 1,000 records", cost(seconds)),
        ("Mean of the prompt hook", cost(prompt)),
    ]


def _played(player: Player, recordings: Sequence[Recording]) -> list[Heard]:
    return [heard for each in recordings for heard in player.play(each.events, root=each.root)]


def _of(heard: Sequence[Heard], name: str) -> list[Heard]:
    return [each for each in heard if each.event["hook_event_name"] == name]
