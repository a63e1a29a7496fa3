"""Models from the Hugging Face hub: where they lie in its cache, and their download."""

import logging
import re
from pathlib import Path

from errata.search.encoders import weight_files
from errata.settings import MINILM, POTION

# A team's library needs the same weights on every machine, whenever each of them fetched the model.
_REVISIONS = {
    MINILM: "751bff37182d3f1213fa05d7196b954e230abad9",
    POTION: "bf8b056651a2c21b8d2565580b8569da283cab23",
}
_NAME = re.compile(r"\w[\w.-]*/[\w.-]+(?:@[\w.-]+)?")


def is_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def cached(name: str) -> Path | None:
    """The model's folder. A machine that fetched a default model before it was pinned keeps that one."""
    from huggingface_hub import try_to_load_from_cache

    repository, revision = _located(name)
    for each in [revision] if "@" in name else [revision, "main"]:
        config = try_to_load_from_cache(repository, "config.json", revision=each)
        if isinstance(config, str):
            return Path(config).parent
    return None


def download(name: str, *, force: bool) -> Path:
    """The model's folder. The user's token is sent only if the hub will not give the model without it."""
    from huggingface_hub import errors, get_token
    from huggingface_hub.utils.tqdm import disable_progress_bars

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    disable_progress_bars()
    try:
        return _fetch(name, force=force, token=False)
    except errors.RepositoryNotFoundError:
        if name in _REVISIONS or not get_token():
            raise
        return _fetch(name, force=force, token=True)


def _fetch(name: str, *, force: bool, token: bool) -> Path:
    from huggingface_hub import errors, hf_hub_download

    repository, revision = _located(name)

    def fetch(file: str) -> Path:
        return Path(hf_hub_download(repository, file, revision=revision, force_download=force, token=token))

    config = fetch("config.json")
    try:
        candidates = weight_files(config)
    except ValueError:
        if force:
            raise
        return _fetch(name, force=True, token=token)
    fetch("tokenizer.json")
    for weights in candidates:
        try:
            fetch(weights)
            break
        except errors.RemoteEntryNotFoundError:
            continue
    return config.parent


def _located(name: str) -> tuple[str, str]:
    repository, _, revision = name.partition("@")
    return repository, revision or _REVISIONS.get(repository, "main")
