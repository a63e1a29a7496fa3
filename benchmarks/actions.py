"""How often the right record has come by the time that the agent has written a file or run a command."""

from collections.abc import Sequence
from statistics import mean

from benchmarks import sets, stores
from benchmarks.harness import Client, Options, print_table, sandbox
from benchmarks.player import Player
from benchmarks.sets import Row

# No threshold was chosen on the last. Keep it so.
SETS = ("recall", "recall-second", "recall-held-out")


def run(options: Options) -> None:
    columns = (
        "Set",
        "Actions",
        "A relevant record arrives",
        "Relevant or acceptable, of those sent",
        "Records sent",
    )
    table = [(name, *figures(options.model, name)) for name in SETS]
    print_table("Writes and commands, with a briefing too full to help", columns, table)


def figures(model: str, name: str) -> tuple[int, float, float, float]:
    labels = {row["prompt"]: row for row in sets.rows(f"{name}/prompts.jsonl")}
    actions = [row for row in sets.rows(f"{name}/actions.jsonl") if row["tool"] != "reply"]
    arrived, fitting = [], []
    with sandbox(model) as box, Client(box) as client:
        player = Player(box, client)
        stores.fill_the_briefing(box.project)
        keys = player.save_set(name)
        for action in actions:
            sent = {keys.get(id) for heard in player.play(_events(action)) for id in heard.told}
            label = labels[action["prompt"]]
            if label["relevant"]:
                arrived.append(float(bool(sent.intersection(label["relevant"]))))
            fitting += [float(key in label["relevant"] + label["acceptable"]) for key in sent]
    return len(actions), mean(arrived), mean(fitting), len(fitting) / len(actions)


def _events(action: Row) -> Sequence[Row]:
    if action["tool"] == "Write":
        given = {"file_path": f"/project/{action['path']}", "content": action["text"]}
    else:
        given = {"command": action["text"]}
    call = {"tool_name": action["tool"], "tool_input": given}
    return [
        {"hook_event_name": "UserPromptSubmit", "prompt": action["prompt"]},
        {"hook_event_name": "PreToolUse", **call},
        {"hook_event_name": "PostToolUse", **call},
    ]
