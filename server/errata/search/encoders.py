"""Text to vectors, by a model2vec model or an ONNX sentence model in a folder."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from errata.search.words import STOP_WORDS

Matrix = NDArray[np.float32]

STATIC_WEIGHTS = ("model.safetensors",)
ONNX_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MAX_TOKENS = 160


class Encoder(Protocol):
    name: str
    key: str
    """Equal for two encoders only if their vectors can be compared."""
    is_remote: bool

    def encode(self, texts: Sequence[str]) -> Matrix:
        """A row for each text, of length one, or zero if the model knows none of its words."""


class StaticEncoder:
    is_remote = False

    def __init__(self, name: str, folder: Path, weights: Path) -> None:
        from model2vec import StaticModel

        self.name, self.key = name, _fingerprint(weights)
        self._model = StaticModel.from_pretrained(folder, force_download=False)

    def encode(self, texts: Sequence[str]) -> Matrix:
        return normalized(self._model.encode(list(map(_without_stop_words, texts))))


class OnnxEncoder:
    is_remote = False

    def __init__(self, name: str, folder: Path, weights: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.name, self.key = name, _fingerprint(weights)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        # For a program that imported it before us, and for builds that ignore ORT_DISABLE_TELEMETRY.
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # More threads spin while idle, and an arena never gives its memory back.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]

    def encode(self, texts: Sequence[str]) -> Matrix:
        # One by one: a quantized model scales by the batch, so a vector would depend on its neighbours.
        return normalized(np.stack([self._mean_of_tokens(text) for text in texts]))

    def _mean_of_tokens(self, text: str) -> Matrix:
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output: Matrix = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return output.mean(axis=0) if output.ndim == 2 else output


def weight_files(config: Path) -> tuple[str, ...]:
    """Where a model with this configuration may keep its weights, best first."""
    static = json.loads(config.read_bytes()).get("model_type", "model2vec") == "model2vec"
    return STATIC_WEIGHTS if static else ONNX_WEIGHTS


def open_encoder(name: str, folder: Path) -> Encoder:
    candidates = weight_files(folder / "config.json")
    present = [folder / file for file in candidates if (folder / file).is_file()]
    # With none, the error of opening the usual one names what is missing.
    weights = present[0] if present else folder / candidates[0]
    kind = StaticEncoder if candidates == STATIC_WEIGHTS else OnnxEncoder
    encoder = kind(name, folder, weights)
    # The first call is the slow one, and shows whether the model works at all.
    encoder.encode(["ready"])
    return encoder


def normalized(rows: NDArray[np.floating]) -> Matrix:
    matrix = np.asarray(rows, np.float32)
    return np.asarray(matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12), np.float32)


def _without_stop_words(text: str) -> str:
    """A static model averages its words, so the little ones drown those that matter."""
    return " ".join(word for word in text.split() if word.lower().strip(".,;:?!") not in STOP_WORDS)


def _fingerprint(weights: Path) -> str:
    with weights.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
