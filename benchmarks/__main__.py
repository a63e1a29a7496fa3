import argparse
import platform
from pathlib import Path

from benchmarks import learning, library, plot, recall, scaling, speed
from errata.search.models import Models
from errata.settings import DEFAULT_MODELS

PARTS = ("recall", "learning", "speed", "scaling", "library")


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description="Measure Errata.")
    parser.add_argument("--model", default="", help="as in ERRATA_MODEL")
    parser.add_argument("--static", default="", help="a model2vec model, for the store of 100,000 records")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 1000, 10_000, 100_000])
    parser.add_argument(
        "--peers", action="store_true", help="also install similar tools and time their search"
    )
    parser.add_argument("--plot", type=Path, help="write the latency plot to this SVG file")
    options = parser.parse_args()

    models = Models(options.model.split(",") if options.model else DEFAULT_MODELS, download=True, warn=print)
    encoder = models.wait()
    if models.names and not encoder:
        parser.exit(1, f"No model could be had: {models.failures}\n")
    model = encoder.name if encoder else "none"
    print(f"{platform.system()} {platform.machine()}, Python {platform.python_version()}, model {model}")

    if "recall" in options.only:
        recall.run(model, encoder)
    if "learning" in options.only:
        learning.run(model)
    if "speed" in options.only:
        curves = speed.run(model, options.static, options.sizes)
        if options.plot:
            plot.draw(curves, options.plot)
    if "scaling" in options.only:
        scaling.run()
    if "library" in options.only and (
        static := Models([options.static], download=True, warn=print).wait() if options.static else None
    ):
        library.run(static, max(options.sizes))
    if options.peers:
        from benchmarks import peers

        peers.run(model)


main()
