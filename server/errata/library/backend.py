"""What a back end has to do, and which one the settings name."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol
from urllib.parse import unquote

from errata.errors import ErrataError, explain, missing_extra
from errata.records.masking import MASK
from errata.settings import Settings

if TYPE_CHECKING:
    from errata.search.encoders import Matrix


@dataclass(frozen=True)
class Publisher:
    """A project, or a person's central records. The stored field, and the word for users, is `source`."""

    name: str
    machine: str = ""
    """For central records: a person's machines share a name, and must not remove one another's."""


@dataclass(frozen=True)
class Model:
    name: str
    key: str


@dataclass(frozen=True)
class StoredRecord:
    id: str
    digest: str
    body: str
    vector: "Matrix"


@dataclass(frozen=True)
class Hit:
    source: str
    id: str
    body: str
    product: float = 0.0
    """Of its vector and the query."""


class Backend(Protocol):
    """Reading needs no right to write, and finds nothing in a library that was never published to."""

    def count(self) -> int:
        """Of the records that this user can read."""

    def models(self, without: Publisher | None = None) -> set[Model]: ...

    def digests(self, source: Publisher) -> dict[str, str]:
        """By id."""

    def prepare(self, model: Model, dimensions: int) -> None:
        """Make ready to hold this model's vectors. There are none of another."""

    def put(self, source: Publisher, model: Model, entries: Sequence[StoredRecord]) -> None: ...

    def remove(self, source: Publisher, ids: Sequence[str]) -> None: ...

    def nearest(self, model: Model, query: "Matrix", limit: int, without: Sequence[Publisher]) -> list[Hit]:
        """Among this model's vectors alone, best first."""

    def find(self, id: str) -> list[Hit]: ...

    def close(self) -> None: ...


def open_backend(settings: Settings) -> Backend:
    is_postgres = settings.library.startswith(("postgresql://", "postgres://"))
    if not is_postgres and settings.library.lower() != "qdrant":
        raise ErrataError("Set ERRATA_LIBRARY to a postgresql:// URL, or to qdrant.")
    try:
        if is_postgres:
            from errata.library.postgres import Postgres

            return Postgres(settings.library)
        from errata.library.qdrant import Qdrant

        return Qdrant(settings.qdrant_url, settings.qdrant_key, settings.qdrant_collection)
    except ImportError:
        raise missing_extra("postgres" if is_postgres else "qdrant") from None


@contextlib.contextmanager
def discreet(settings: Settings) -> Iterator[None]:
    """Any failure becomes one line with no password. A client that cannot parse a URL quotes pieces of it."""
    try:
        yield
    except ErrataError:
        raise
    except Exception as error:
        text = explain(error)
        for piece in sorted(_secret_pieces(settings), key=len, reverse=True):
            text = text.replace(piece, MASK)
        raise ErrataError(f"{text[:300].rstrip('.')}. Check ERRATA_LIBRARY and the server.") from None


def _secret_pieces(settings: Settings) -> set[str]:
    shapes = (r"://[^:/]*:(.*)@", r"password=([^&]*)")
    secrets = [settings.qdrant_key]
    for url in (settings.library, settings.qdrant_url):
        for shape in shapes:
            secrets += re.findall(shape, url)
    pieces = set()
    for form in (*secrets, *map(unquote, secrets)):
        pieces |= {form, *re.split(r"[@:/?#%&\s]", form)}
    return {piece for piece in pieces if len(piece) > 2}
