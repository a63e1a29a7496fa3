"""Which model to use: the first that is on disk, else the first that can be downloaded."""

import importlib.util
import os
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from errata.budget import Deadline
from errata.errors import ErrataError, explain
from errata.search import hub
from errata.search.encoders import Encoder, open_encoder
from errata.settings import DEFAULT_MODELS, MINILM, POTION

_RETRY_AFTER = 600
# The hub's client waits for minutes before it gives up on a silent server.
_TELL_AFTER = 30


class Models:
    def __init__(self, names: Sequence[str], *, download: bool, warn: Callable[[str], None]) -> None:
        self._is_default = tuple(names) == DEFAULT_MODELS
        self.names = _usable_defaults() if self._is_default else _before_none(names)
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

    @property
    def better(self) -> str:
        """The default model that recalls better than the one in use, if there is one."""
        is_second_best = self._is_default and self._encoder and self._encoder.name != self.names[0]
        return self.names[0] if is_second_best else ""

    def encoder(self) -> Encoder | None:
        """Waits for a model that is on disk, and never for a download."""
        with self._lock:
            if self.is_fetching:
                if time.monotonic() > self._began + _TELL_AFTER:
                    self._tell_of_the_delay()
            elif self._encoder is None and time.monotonic() >= self._next_try:
                self._next_try = time.monotonic() + _RETRY_AFTER
                self._encoder = self._first_on_disk()
                if self._encoder is None and self._download and any(map(hub.is_name, self.names)):
                    self._fetching = threading.Thread(target=self._fetch, name="errata-download", daemon=True)
                    self._began = time.monotonic()
                    self._fetching.start()
            return self._encoder

    def is_free_by(self, deadline: Deadline) -> bool:
        """Wait for another thread that is loading the model, and say whether it has finished."""
        if not self._lock.acquire(timeout=deadline.timeout):
            return False
        self._lock.release()
        return True

    def wait(self, seconds: float | None = None) -> Encoder | None:
        """Whoever waits reports the `failures`; otherwise they become a warning."""
        self._has_told = True
        if self.encoder() is None and self._fetching:
            self._fetching.join(seconds)
        return self._encoder

    def _first_on_disk(self) -> Encoder | None:
        # Of the defaults, a machine keeps the one that it had first: its team's library may hold its vectors.
        for name in sorted(self.names, key=_arrival) if self._is_default else self.names:
            if encoder := self._from_disk(name):
                return encoder
        return None

    def _from_disk(self, name: str) -> Encoder | None:
        try:
            if name.startswith("openai:"):
                from errata.search.openai_encoder import OpenAIEncoder

                return OpenAIEncoder(name)
            folder = _folder(name)
            return open_encoder(name, folder) if folder else None
        except Exception as error:
            self.failures[name] = explain(error)[:200]
            if not hub.is_name(name):
                self._warn(f"The model {name} cannot be used: {self.failures[name]}")
            return None

    def _fetch(self) -> None:
        wanted = [name for name in self.names if hub.is_name(name)]
        for name in wanted:
            if encoder := self._downloaded(name):
                if name != wanted[0]:
                    self._warn(
                        f"The model {wanted[0]} could not be had, so {name} is used from now on."
                        f" To try again, set ERRATA_MODEL={wanted[0]}"
                    )
                self.failures.pop(name, None)
                self._encoder = encoder
                return
        self._tell_of_the_delay()

    def _downloaded(self, name: str) -> Encoder | None:
        # Files that are there but do not load were cut off, and only force replaces them.
        for force in (False, True):
            try:
                folder = hub.download(name, force=force)
            except Exception as error:
                self.failures[name] = f"the download failed ({type(error).__name__})"
                return None
            try:
                return open_encoder(name, folder)
            except Exception as error:
                self.failures[name] = explain(error)[:200]
        return None

    def _tell_of_the_delay(self) -> None:
        if not self._has_told:
            self._has_told = True
            self._warn(
                "The model has not arrived, so keywords answer alone. Check the network, or ERRATA_MODEL."
            )


def _usable_defaults() -> Sequence[str]:
    return (MINILM, POTION) if importlib.util.find_spec("onnxruntime") else (POTION,)


def _before_none(names: Sequence[str]) -> Sequence[str]:
    lowered = [name.lower() for name in names]
    return names[: lowered.index("none")] if "none" in lowered else names


def _arrival(name: str) -> float:
    folder = hub.cached(name)
    return (folder / "config.json").stat().st_mtime if folder else 0.0


def _folder(name: str) -> Path | None:
    if hub.is_name(name):
        return hub.cached(name)
    # A relative folder would let a cloned repository choose the model.
    if not os.path.isabs(name):
        raise ErrataError("set ERRATA_MODEL to owner/name, an absolute folder, openai:MODEL or none.")
    return Path(name)
