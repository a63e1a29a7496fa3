import json
import zlib
from importlib.resources import files

import numpy as np
import pytest
from model2vec import StaticModel
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

SYNONYMS = {"parcel": "package", "late": "delayed"}


@pytest.fixture(scope="session")
def small_model(tmp_path_factory):
    """A model2vec folder of random vectors, in which only SYNONYMS are alike."""
    sample = json.loads(files("errata.search").joinpath("calibration.json").read_bytes())
    text = " ".join(f"{item['title']} {item['text']} {item['request']}" for item in sample).lower()
    words = ["[UNK]", *sorted({*filter(str.isalpha, text.split()), *SYNONYMS, *SYNONYMS.values()})]
    tokenizer = Tokenizer(models.WordLevel({word: id for id, word in enumerate(words)}, unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    seeds = (zlib.crc32(SYNONYMS.get(word, word).encode()) for word in words)
    vectors = np.array([np.random.default_rng(seed).normal(size=128) for seed in seeds], np.float32)
    folder = tmp_path_factory.mktemp("model")
    StaticModel(vectors, tokenizer, normalize=True).save_pretrained(folder)
    return folder
