"""A model's vectors, cached, and on a scale that is the same for every model.

One model calls unrelated texts 0.1 alike and another 0.7. So each is measured on a small bundled sample,
and a cosine is stated as its distance above that model's unrelated pairs, in standard deviations.
"""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from importlib.resources import files
from typing import Any, TypeVar

import numpy as np

from errata.records.record import Record
from errata.search.encoders import Encoder, Matrix
from errata.search.texts import bounded, passages, query_parts
from errata.search.vectors import Vectors, whole_of
from errata.search.words import CJK
from errata.store.cache import Cache

Scores = TypeVar("Scores", Matrix, float)

_COMMONPLACE, _COMMONPLACE_IN_KOREAN = 0.6, 0.8
_QUERIES_KEPT = 32
_HANGUL = re.compile("[가-힣]")
_FOREIGN = re.compile(rf"[{CJK}\u0370-\u052f\u0590-\u06ff\u0900-\u0e7f]+")


class Embeddings:
    def __init__(self, encoder: Encoder, cache: Cache) -> None:
        self.encoder = encoder
        self._cache = cache
        # The index and the library ask in turn, and agents run the same commands again and again.
        self._recent_query = lru_cache(_QUERIES_KEPT)(self._query)
        sample = json.loads(files(__package__).joinpath("calibration.json").read_bytes())
        records = self._vectors_of(sample)
        in_english = self.embed([item["request"] for item in sample])
        in_korean = self.embed([item["korean"] for item in sample])
        # Some records are a little like every request. What all requests share is taken away.
        self._commonplace = _COMMONPLACE * in_english.mean(axis=0)
        # Even to a multilingual model, two texts are alike merely for being in Korean.
        self._commonplace_in_korean = _COMMONPLACE_IN_KOREAN * in_korean.mean(axis=0)

        def cosines(requests: Matrix) -> Matrix:
            """A row for each request. Its own record is on the diagonal."""
            return np.stack([records.cosines(row[None] - self._commonplace) for row in requests])

        unrelated = cosines(in_english)[~np.eye(len(sample), dtype=bool)]
        self._mean, self.deviation = float(unrelated.mean()), max(float(unrelated.std()), 1e-3)
        # A model that cannot pair a Korean request with its English record finds any two Korean texts alike.
        is_paired = cosines(in_korean).argmax(axis=1) == np.arange(len(sample))
        self.multilingual = bool(is_paired.mean() > 0.25)

    def _vectors_of(self, sample: Sequence[Mapping[str, Any]]) -> Vectors:
        records = [
            Record("rule", item["title"], text=item["text"], when=tuple(item["when"])) for item in sample
        ]
        vectors = Vectors()
        for slot, rows in enumerate(self.embed_groups(list(map(passages, records)))):
            vectors.add(slot, rows)
        return vectors

    def closeness(self, cosines: Scores) -> Scores:
        return (cosines - self._mean) / self.deviation

    def query(self, text: str) -> Matrix:
        """A row for the text and for each of its sentences, less those that the model cannot read."""
        return self._recent_query(bounded(text))

    def _query(self, text: str) -> Matrix:
        parts = list(filter(None, map(self.legible, query_parts(text))))
        if not parts:
            return np.zeros((0, len(self._commonplace)), np.float32)
        rows = self.encoder.encode(parts)
        is_korean = self.multilingual and _HANGUL.search(text)
        commonplace = self._commonplace_in_korean if is_korean else self._commonplace
        known: Matrix = rows[rows.any(axis=1)] - commonplace
        return known

    def rows(self, records: Sequence[Record]) -> list[Matrix]:
        """For each record, a row for each passage that the model can read."""
        groups = [list(filter(None, map(self.legible, passages(record)))) for record in records]
        embedded = iter(self.embed_groups(list(filter(None, groups))))
        return [next(embedded) if group else np.zeros_like(self._commonplace)[None] for group in groups]

    def wholes(self, records: Sequence[Record]) -> list[Matrix]:
        return list(map(whole_of, self.rows(records)))

    def legible(self, text: str) -> str:
        """The part of the text that the model can read; nothing, if that is only a few borrowed words."""
        if self.multilingual or text.isascii():
            return text
        rest = " ".join(_FOREIGN.sub(" ", text).split())
        foreign = sum(map(len, _FOREIGN.findall(text)))
        return rest if sum(map(str.isalpha, rest)) >= 2 * foreign else ""

    def embed(self, texts: Sequence[str]) -> Matrix:
        return self.embed_groups([texts])[0]

    def embed_groups(self, groups: Sequence[Sequence[str]]) -> list[Matrix]:
        keys = {text: self._key(text) for group in groups for text in group}
        known = self._cache.get(list(keys.values()))
        if missing := [text for text, key in keys.items() if key not in known]:
            rows = self.encoder.encode(missing)
            fresh = {keys[text]: row.tobytes() for text, row in zip(missing, rows, strict=True)}
            self._cache.put(fresh)
            known |= fresh
        return [
            np.frombuffer(b"".join(known[keys[text]] for text in group), np.float32).reshape(len(group), -1)
            for group in groups
        ]

    def _key(self, text: str) -> bytes:
        return hashlib.blake2b(f"{self.encoder.key}\0{text}".encode(), digest_size=16).digest()
