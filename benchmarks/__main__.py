"""`make bench`. A part is a module here with a function `run(options)`, and a line in PARTS."""

import argparse
import importlib
import platform
from pathlib import Path

from benchmarks.harness import Options
from errata.search.models import Models
from errata.settings import DEFAULT_MODELS

PARTS = [
    "replay",
    "conversations",
    "actions",
    "recall",
    "feedback",
    "learning",
    "masking",
    "speed",
    "checks",
    "places",
    "relay",
    "scaling",
    "history",
    "recipes",
    "report",
    "library",
]
# These install other programs, so they run only when named.
ON_REQUEST = ["peers"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description="Measure Errata.")
    parser.add_argument("--model", default="", help="as in ERRATA_MODEL")
    parser.add_argument("--static", default="", help="a model2vec model, for the store of 100,000 records")
    parser.add_argument("--real", type=Path, help="real data, as docs/benchmarks.md describes it")
    parser.add_argument("--transcripts", type=Path, help="a folder of Claude Code's transcripts")
    parser.add_argument("--only", nargs="+", choices=PARTS + ON_REQUEST, default=PARTS)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 1000, 10_000, 100_000])
    parser.add_argument("--plot", type=Path, help="write the latency plot to this SVG file")
    given = parser.parse_args()
    for folder in (given.real, given.transcripts):
        if folder and not folder.is_dir():
            parser.error(f"{folder} is not a folder")

    models = Models(given.model.split(",") if given.model else DEFAULT_MODELS, download=True, warn=print)
    encoder = models.wait()
    if models.names and not encoder:
        parser.exit(1, f"No model could be had: {models.failures}\n")
    options = Options(encoder, given.static, given.real, given.transcripts, given.sizes, given.plot)
    print(f"{platform.system()} {platform.machine()}, Python {platform.python_version()}, {options.model}")
    for part in given.only:
        importlib.import_module(f"benchmarks.{part}").run(options)


main()
