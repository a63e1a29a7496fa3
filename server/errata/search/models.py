"""Which model to use: the first that is on disk, else the first that can be downloaded."""

import logging
import os
import re
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from errata.errors import ErrataError, explain
from errata.search.encoders import Encoder, open_encoder, weight_files

_RETRY_AFTER = 600
# The hub's client waits for minutes before it gives up on a silent server.
_TELL_AFTER = 30


class Models:
    def __init__(self, names: Sequence[str], *, download: bool, warn: Callable[[str], None]) -> None:
        lowered = [name.lower() for name in names]
        self.names = names[: lowered.index("none")] if "none" in lowered else names
        self.failures: dict[str, str] = {}
        self._download = download
        self._warn = warn
        self._lock = threading.Lock()
        self._encoder: Encoder | None = None
        self._next_try = 0.0
        self._has_told = False
        self._began = 0.0
        self._fetching: threading.Thread | None = None

    @property
    def is_fetching(self) -> bool:
        return bool(self._fetching and self._fetching.is_alive())

    def encoder(self) -> Encoder | None:
        """Waits for a model that is on disk, and never for a download."""
        with self._lock:
            if self._encoder is None and not self.is_fetching and time.monotonic() >= self._next_try:
                self._next_try = time.monotonic() + _RETRY_AFTER
                self._encoder = next(filter(None, map(self._from_disk, self.names)), None)
                if self._encoder is None and self._download and any(map(_is_hub_name, self.names)):
                    self._fetching = threading.Thread(target=self._fetch, name="errata-download", daemon=True)
                    self._began = time.monotonic()
                    self._fetching.start()
            elif self.is_fetching and time.monotonic() > self._began + _TELL_AFTER:
                self._tell_of_the_delay()
            return self._encoder

    def wait(self, seconds: float | None = None) -> Encoder | None:
        """Whoever waits reports the `failures`; otherwise they become a warning."""
        self._has_told = True
        if self.encoder() is None and self._fetching:
            self._fetching.join(seconds)
        return self._encoder

    def _from_disk(self, name: str) -> Encoder | None:
        try:
            if name.startswith("openai:"):
                from errata.search.openai_encoder import OpenAIEncoder

                return OpenAIEncoder(name)
            folder = _folder(name)
            return open_encoder(name, folder) if folder else None
        except Exception as error:
            self.failures[name] = explain(error)[:200]
            if not _is_hub_name(name):
                self._warn(f"The model {name} cannot be used: {self.failures[name]}")
            return None

    def _fetch(self) -> None:
        for name in filter(_is_hub_name, self.names):
            # Files that are there but do not load were cut off, and only force replaces them.
            for force in (False, True):
                try:
                    folder = _download(name, force)
                except Exception as error:
                    self.failures[name] = f"the download failed ({type(error).__name__})"
                    break
                try:
                    self._encoder = open_encoder(name, folder)
                    self.failures.pop(name, None)
                    return
                except Exception as error:
                    self.failures[name] = explain(error)[:200]
        self._tell_of_the_delay()

    def _tell_of_the_delay(self) -> None:
        if not self._has_told:
            self._has_told = True
            self._warn(
                "The model has not arrived, so keywords answer alone. Check the network, or ERRATA_MODEL."
            )


def _is_hub_name(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*/[\w.-]+", name))


def _folder(name: str) -> Path | None:
    if _is_hub_name(name):
        from huggingface_hub import try_to_load_from_cache

        config = try_to_load_from_cache(name, "config.json")
        return Path(config).parent if isinstance(config, str) else None
    # A relative folder would let a cloned repository choose the model.
    if not os.path.isabs(name):
        raise ErrataError("set ERRATA_MODEL to owner/name, an absolute folder, openai:MODEL or none.")
    return Path(name)


def _download(name: str, force: bool) -> Path:
    from huggingface_hub import errors, hf_hub_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    disable_progress_bars()

    def fetch(file: str) -> Path:
        return Path(hf_hub_download(name, file, force_download=force))

    try:
        config = fetch("config.json")
        candidates = weight_files(config)
    except ValueError:
        if force:
            raise
        return _download(name, force=True)
    fetch("tokenizer.json")
    for weights in candidates:
        try:
            fetch(weights)
            break
        except errors.RemoteEntryNotFoundError:
            continue
    return config.parent
