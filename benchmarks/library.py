"""One recall against a large library in pgvector: its time, and how much of the exact top ten it finds."""

import tempfile
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks import postgres, stores
from benchmarks.harness import Options, print_table, sandbox, timed
from benchmarks.speed import PROMPTS, warm
from errata.library import entries
from errata.library.backend import Model, Publisher, StoredRecord
from errata.library.postgres import Postgres
from errata.search.embeddings import Embeddings
from errata.search.encoders import Encoder
from errata.search.models import Models
from errata.store.cache import Cache

_SOURCES = 200


def run(options: Options) -> None:
    if options.static and (encoder := Models([options.static], download=True, warn=print).wait()):
        _measure(encoder, max(options.sizes))


def _measure(encoder: Encoder, size: int) -> None:
    """The records come from many projects. The index is built after them, which only saves time."""
    if not postgres.is_installed():
        print(f"\nThe library is not measured. To install PostgreSQL: {postgres.HOW_TO_INSTALL}")
        return
    with postgres.running() as server, tempfile.TemporaryDirectory() as scratch, sandbox(encoder.name) as box:
        embeddings, store = (
            Embeddings(encoder, Cache(Path(scratch, "vectors.db"), print)),
            Postgres(server.url()),
        )
        model, records = Model(encoder.name, encoder.key), list(stores.synthetic(size, seed=1))
        vectors = np.array(
            [v for start in range(0, size, 1000) for v in embeddings.wholes(records[start : start + 1000])]
        )
        store.prepare(model, vectors.shape[1])

        server.execute(f"DROP INDEX errata_records_{model.key}")
        for number in range(_SOURCES):
            pairs = zip(records[number::_SOURCES], vectors[number::_SOURCES], strict=True)
            store.put(
                Publisher(f"team/{number}"),
                model,
                [StoredRecord(r.id, "", entries.body_of(r), v) for r, v in pairs],
            )
        store.prepare(model, vectors.shape[1])
        server.execute("ANALYZE")
        shares = []
        for query in (rows[0] for rows in map(embeddings.query, PROMPTS) if len(rows)):
            exact = {records[index].id for index in np.argpartition(vectors @ query, -10)[-10:]}
            shares.append(
                len(exact & {hit.id for hit in store.nearest(model, query, 10, [Publisher("project")])}) / 10
            )
        store.close()

        box.env["ERRATA_LIBRARY"] = server.url()
        with warm(box) as client:
            answers: list[str] = []
            timing = timed(lambda text: answers.append(client.call("recall_corrections", task=text)), PROMPTS)
    answered = mean(float("advice from the library" in answer) for answer in answers)
    columns = (
        "Records",
        "One recall",
        "Of the exact top ten",
        "Answers with a library record",
    )
    print_table(
        f"A library in pgvector, with {encoder.name}",
        columns,
        [(f"{size:,}", timing, f"{mean(shares):.3f}", answered)],
    )
