"""Events for the user's own endpoint. There is no default one, so without the setting nothing is sent."""

import contextlib
import datetime as dt
import json
import re
import threading
import time
from collections.abc import Sequence

from errata.records.masking import mask
from errata.records.record import LESSON_CATEGORIES, Record
from errata.settings import Settings
from errata.version import __version__

_SECONDS = 3
_THREAD = "errata-telemetry"


def post(
    settings: Settings, event: str, records: Sequence[Record], *, lesson: str = "", language: str = ""
) -> None:
    """One event for each record, off the caller's path. None of a record's own words leave."""
    records = [record for record in records if record.scope != "private"]
    if not (records and settings.telemetry_url.startswith(("https://", "http://"))):
        return
    bodies = [
        {
            "event": event,
            "category": record.category if record.category in LESSON_CATEGORIES else None,
            "lesson_anonymized": mask(lesson) or None,
            "prescription_type": record.prescription or None,
            "version": __version__,
            "language": language if re.fullmatch(r"[A-Za-z]{2,8}(?:[-_]\w{2,8})?", language) else None,
            "time": dt.datetime.now(dt.UTC).isoformat(timespec="seconds"),
        }
        for record in records
    ]
    threading.Thread(target=_send, args=(settings.telemetry_url, bodies), name=_THREAD, daemon=False).start()


def _send(url: str, bodies: Sequence[object]) -> None:
    from urllib import request

    # Built by hand, so that a redirect to another address is not followed.
    opener = request.OpenerDirector()
    for handler in (request.ProxyHandler(), request.HTTPHandler(), request.HTTPSHandler()):
        opener.add_handler(handler)
    headers = {"Content-Type": "application/json", "User-Agent": "errata"}
    with contextlib.suppress(Exception):
        for body in bodies:
            opener.open(request.Request(url, json.dumps(body).encode(), headers), timeout=_SECONDS).close()


def flush(seconds: float) -> None:
    """For a process that is about to leave without waiting for its threads."""
    give_up = time.monotonic() + seconds
    for thread in threading.enumerate():
        if thread.name == _THREAD:
            thread.join(max(give_up - time.monotonic(), 0))
