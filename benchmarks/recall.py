"""How often the right record comes, through the real tool and hook."""

import contextlib
import random
import re
from collections.abc import Callable, Iterator, Sequence
from statistics import mean

from benchmarks import baselines, sets
from benchmarks.harness import Client, Options, print_table, sandbox
from benchmarks.sets import Prompt, Row

SETS = ("recall", "recall-second", "recall-held-out", "recall-korean")
_SMALL_STORES = 6
_COLUMNS = ("Recall@3", "Reaches the agent", "With the prompt", "Characters", "Silent on small talk")


class Store:
    def __init__(self, client: Client, records: Sequence[Row]) -> None:
        self._client = client
        self._keys = {}
        for record in records:
            tool, arguments = sets.saving_call(record)
            self._keys[client.call(tool, **arguments).partition("]")[0][1:]] = record["key"]

    def outcomes(self, prompts: Sequence[Prompt]) -> list[Row]:
        """Each prompt opens a conversation of its own."""
        found = [self._conversation(str(number), prompt) for number, prompt in enumerate(prompts)]
        for outcome, prompt in zip(found, prompts, strict=True):
            outcome["top"] = self._named(self._client.call("recall_corrections", task=prompt.text, limit=3))
        return found

    def _conversation(self, session: str, prompt: Prompt) -> Row:
        briefing = self._client.hook("SessionStart", session, source="clear")["additionalContext"]
        added = self._client.hook("UserPromptSubmit", session, prompt=prompt.text).get(
            "additionalContext", ""
        )
        return {
            "prompt": prompt,
            "briefed": self._named(briefing),
            "sent": self._named(added),
            "size": len(added),
        }

    def _named(self, text: str) -> set[str]:
        return {self._keys[id] for id in re.findall(r"(?m)^\[(.+?)\]", text)}


@contextlib.contextmanager
def stored(model: str, records: Sequence[Row]) -> Iterator[Store]:
    with sandbox(model) as box, Client(box) as client:
        yield Store(client, records)


def figures(outcomes: Sequence[Row]) -> tuple[float, float, float, int, float]:
    answerable = [(o, o["prompt"].relevant) for o in outcomes if o["prompt"].relevant]
    return (
        mean(float(bool(o["top"] & wanted)) for o, wanted in answerable),
        mean(float(bool((o["briefed"] | o["sent"]) & wanted)) for o, wanted in answerable),
        mean(float(bool(o["sent"] & wanted)) for o, wanted in answerable),
        round(mean(o["size"] for o in outcomes if not o["prompt"].is_small_talk)),
        mean(float(not o["sent"]) for o in outcomes if o["prompt"].is_small_talk),
    )


def run(options: Options) -> None:
    model, encoder = options.model, options.encoder
    table: list[Sequence[object]] = []
    for name in SETS:
        for when in (True, False):
            with stored(model, sets.records(name, when=when)) as store:
                outcomes = store.outcomes(sets.prompts(name))
            table.append((f"{name}{'' if when else ', without `when`'}", *figures(outcomes)))
            for half, held_out in (
                (("tuning half", False), ("held-out half", True)) if when and name in SETS[:2] else ()
            ):
                table.append(
                    (
                        f"{name}, {half}",
                        *figures([o for o in outcomes if o["prompt"].is_held_out == held_out]),
                    )
                )
    table += ((f"recall, stores of {size}", *figures(list(_small_stores(model, size)))) for size in (3, 10))
    print_table(f"Recall with {encoder.name if encoder else 'keywords alone'}", ("Set", *_COLUMNS), table)

    methods: dict[str, Callable[[Sequence[str]], baselines.Scorer]] = {
        "hashed words": baselines.hashed_words,
        "BM25": baselines.bm25,
    }
    if encoder:
        methods["plain cosine"] = lambda texts: baselines.cosine(texts, encoder)
    rivals = [(label, *(_recall_at_3(method, name) for name in SETS)) for label, method in methods.items()]
    print_table("Recall@3 of the methods that similar tools use", ("Method", *SETS), rivals)


def _small_stores(model: str, size: int) -> Iterator[Row]:
    """The prompts that such a store can answer, and those that have no answer at all."""
    chance, prompts = random.Random(size), sets.prompts("recall")
    asked_for = [r for r in sets.records("recall") if any(r["key"] in p.relevant for p in prompts)]
    for _ in range(_SMALL_STORES):
        records = chance.sample(asked_for, size)
        keys = {record["key"] for record in records}
        with stored(model, records) as store:
            yield from store.outcomes([p for p in prompts if p.relevant & keys or not p.relevant])


def _recall_at_3(method: Callable[[Sequence[str]], baselines.Scorer], name: str) -> float:
    records = sets.records(name)
    scorer = method([sets.text_of(record) for record in records])
    tops = ((p, (-scorer(p.text)).argsort(kind="stable")[:3]) for p in sets.prompts(name) if p.relevant)
    return mean(float(any(records[index]["key"] in p.relevant for index in top)) for p, top in tops)
