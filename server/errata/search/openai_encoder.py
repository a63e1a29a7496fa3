"""Vectors from OpenAI's API, or from any server that speaks it."""

import hashlib
from collections.abc import Iterator, Sequence

import numpy as np

from errata.errors import ErrataError, missing_extra
from errata.records.masking import mask
from errata.search.encoders import Matrix, normalized

# The API takes 2,048 inputs, 8,192 tokens in one and 300,000 in all. No token is shorter than a byte.
_MOST_INPUTS, _INPUT_BYTES, _REQUEST_BYTES = 2048, 8000, 290_000
_TOO_MUCH = (400, 413, 422)
_REMEDIES = {
    **dict.fromkeys((401, 403), "check OPENAI_API_KEY and OPENAI_BASE_URL"),
    **dict.fromkeys(_TOO_MUCH, "the server refuses even one text, so check its model and its limits"),
    404: "check OPENAI_BASE_URL and the model's name",
}


class OpenAIEncoder:
    is_remote = True

    def __init__(self, name: str) -> None:
        try:
            import openai
        except ImportError:
            raise missing_extra("openai") from None
        try:
            self._client = openai.OpenAI(timeout=30, max_retries=3)
        except openai.OpenAIError:
            raise ErrataError("set OPENAI_API_KEY.") from None
        self.name, self._model = name, name.partition(":")[2]
        self._most_inputs = _MOST_INPUTS
        # Two servers may give one name to different models.
        self.key = hashlib.sha256(f"{self._client.base_url} {name}".encode()).hexdigest()[:16]

    def encode(self, texts: Sequence[str]) -> Matrix:
        import openai

        rows: list[list[float]] = []
        try:
            for batch in _batches(texts):
                rows += self._vectors(batch)
        except openai.OpenAIError as error:
            # The server's own message may quote the key.
            status = getattr(error, "status_code", 0)
            remedy = _REMEDIES.get(status, "check OPENAI_BASE_URL and the server")
            raise ErrataError(f"{type(error).__name__} {status or ''}".strip() + f"; {remedy}") from None
        if len(rows) != len(texts):
            raise ErrataError(f"{len(rows)} vectors came for {len(texts)} texts; check OPENAI_BASE_URL")
        return normalized(np.array(rows, np.float32))

    def _vectors(self, texts: list[str]) -> list[list[float]]:
        """Other servers take fewer texts at once than OpenAI, and say so only by refusing."""
        import openai

        rows: list[list[float]] = []
        while texts:
            batch = texts[: self._most_inputs]
            try:
                answer = self._client.embeddings.create(model=self._model, input=batch)
            except openai.APIStatusError as error:
                if error.status_code not in _TOO_MUCH or len(batch) == 1:
                    self._most_inputs = _MOST_INPUTS
                    raise
                self._most_inputs = len(batch) // 2
                continue
            # A server that leaves out default values gives the first no index.
            rows += (item.embedding for item in sorted(answer.data, key=lambda item: item.index or 0))
            texts = texts[len(batch) :]
        return rows


def _batches(texts: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        # An empty input is refused.
        data = mask(text).encode(errors="replace")[:_INPUT_BYTES] or b"."
        if len(batch) == _MOST_INPUTS or size + len(data) > _REQUEST_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(data.decode(errors="ignore"))
        size += len(data)
    yield batch
