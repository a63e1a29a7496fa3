"""Trains the feedback detector's regression. The evaluation messages are never read here."""

import json
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.sets import DATA
from errata.learning import regression
from errata.learning.regression import Regression, features

Example = tuple[str, str]

FEEDBACK = ("correction", "rule")
_FOLDS = 5
# Of the training set's other messages, most of which were written to look like feedback.
_FALSE_ALARMS = 0.065
_PENALTY = 0.15
_PRAISE_WEIGHT = 2.0
_STEPS = 300


def examples() -> list[Example]:
    files = sorted((DATA / "feedback/training").glob("*.tsv"))
    lines = [line.split("\t", 1) for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    found = [(label, text.replace("\\n", "\n")) for label, text in lines]
    random.Random(0).shuffle(found)
    return found


def fit(training: Sequence[Example]) -> Regression:
    rows = [features(text) for _, text in training]
    wanted = np.array([label in FEEDBACK for label, _ in training], float)
    seen = Counter(name for row in rows for name in row)
    columns = {name: index for index, name in enumerate(sorted(n for n, count in seen.items() if count > 1))}
    cells = []
    for index, found in enumerate(rows):
        cells += [(index, columns[name], value) for name, value in found.items() if name in columns]
    row, column, value = (np.array(part) for part in zip(*cells, strict=True))

    # Praise is rare, and shares its words with corrections.
    importance = np.array([_PRAISE_WEIGHT if label == "praise" else 1 for label, _ in training])
    weights, speed, squares = (np.zeros(len(columns) + 1) for _ in range(3))
    # Adam, on the whole set at each step.
    for step in range(1, _STEPS + 1):
        scores = np.bincount(row, value * weights[column], len(rows)) + weights[-1]
        errors = importance * (1 / (1 + np.exp(-scores)) - wanted)
        slope = np.append(np.bincount(column, value * errors[row]) + _PENALTY * weights[:-1], errors.sum())
        speed, squares = 0.9 * speed + 0.1 * slope, 0.99 * squares + 0.01 * slope**2
        weights -= 0.1 * speed / (1 - 0.9**step) / (np.sqrt(squares / (1 - 0.99**step)) + 1e-8)
    final = zip(columns, weights[:-1].round(2).tolist(), strict=True)
    return Regression({name: weight for name, weight in final if abs(weight) >= 0.05}, float(weights[-1]))


def main() -> None:
    data = examples()
    scored = []
    for fold in range(_FOLDS):
        detector = fit([example for index, example in enumerate(data) if index % _FOLDS != fold])
        scored += [(label, detector.score(text)) for label, text in data[fold::_FOLDS]]
    threshold = float(np.quantile([score for label, score in scored if label == "none"], 1 - _FALSE_ALARMS))
    for wanted in (*FEEDBACK, "praise", "none"):
        share = np.mean([score > threshold for label, score in scored if label == wanted])
        print(f"{wanted}: {share:.2f} above the threshold, in {_FOLDS}-fold cross-validation")
    detector = fit(data)
    model = {"bias": round(detector.bias - threshold, 3), "weights": detector.weights}
    file = Path(regression.__file__).with_name(regression.WEIGHTS)
    file.write_text(json.dumps(model, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
