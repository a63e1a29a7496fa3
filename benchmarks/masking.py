"""How many planted secrets are masked, and how much harmless text is changed."""

import json
import random
from collections.abc import Sequence

from benchmarks.harness import Options, print_table
from benchmarks.secret_shapes import LOOK_ALIKES, MORE_LOOK_ALIKES, MORE_SHAPES, SHAPES, leaks, planted
from benchmarks.unseen_shapes import UNSEEN_LOOK_ALIKES, UNSEEN_SHAPES
from errata.records.masking import mask


def run(options: Options) -> None:
    rows = []
    for name, shapes in (("First table", SHAPES), ("Second table", MORE_SHAPES), ("Held out", UNSEEN_SHAPES)):
        rows.append([name, len(shapes), f"{share_masked(shapes * 15, random.Random(1)):.1%}"])
    print_table("Random secrets, of six alphabets", ["Set", "Shapes", "Masked"], rows)

    harmless = {"Look-alikes": [*LOOK_ALIKES, *MORE_LOOK_ALIKES], "Held out": UNSEEN_LOOK_ALIKES}
    if options.real:
        for name, field in (("commands", "command"), ("messages", "text")):
            lines = (options.real / f"{name}.jsonl").read_text(encoding="utf-8").split("\n")
            harmless[f"Real {name}"] = [json.loads(line)[field] for line in lines if line]
    rows = [[name, len(texts), sum(mask(text) != text for text in texts)] for name, texts in harmless.items()]
    print_table("Harmless text", ["Set", "Texts", "Changed"], rows)


def share_masked(shapes: Sequence[str], dice: random.Random) -> float:
    cases = [(shape, secret) for shape in shapes for secret in planted(dice)]
    return sum(not leaks(secret, mask(shape.format(secret))) for shape, secret in cases) / len(cases)
