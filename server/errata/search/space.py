"""A model's vectors, cached, and on a scale that is the same for every model.

One model calls unrelated texts 0.1 alike and another 0.7. So each is measured on a small bundled sample,
and a cosine is stated as its distance above that model's unrelated pairs, in standard deviations.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from importlib.resources import files

import numpy as np

from errata.records.record import Record
from errata.search.cache import Cache
from errata.search.encoders import Encoder, Matrix
from errata.search.texts import passages
from errata.search.vectors import Vectors
from errata.search.words import CJK

_FOREIGN = re.compile(rf"[{CJK}\u0370-\u052f\u0590-\u06ff\u0900-\u0e7f]+")


class Space:
    def __init__(self, encoder: Encoder, cache: Cache) -> None:
        self.encoder = encoder
        self._cache = cache
        self.multilingual = True
        sample = json.loads(files(__package__).joinpath("calibration.json").read_bytes())
        vectors = Vectors()
        records = [
            Record("rule", item["title"], text=item["text"], when=tuple(item["when"])) for item in sample
        ]
        for slot, rows in enumerate(self.embed_groups(list(map(passages, records)))):
            vectors.add(slot, rows)

        def table(field: str) -> Matrix:
            return np.stack(
                [vectors.cosines(row[None]) for row in self.embed([item[field] for item in sample])]
            )

        unrelated = ~np.eye(len(sample), dtype=bool)
        english, korean = table("request")[unrelated], table("korean")
        self._mean, self._deviation = float(english.mean()), max(float(english.std()), 1e-3)
        # A model that cannot pair a Korean request with its English record finds any two Korean texts alike.
        self.multilingual = bool((korean.argmax(axis=1) == np.arange(len(sample))).mean() > 0.25)

    def closeness(self, cosines: Matrix) -> Matrix:
        return (cosines - self._mean) / self._deviation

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
