import sys
from types import SimpleNamespace

import pytest

from errata.cli import terminal


@pytest.mark.parametrize(
    ("live", "times", "shown"),
    [
        (False, [30, 30.5], ""),
        (False, [30, 31, 32, 36], "Indexing: 1 of 9\nIndexing: 3 of 9\n"),
        (True, [30, 31], f"\r{'Indexing: 1 of 9':<50}\r{'':<50}\r"),
    ],
    ids=["short work after a slow start", "a log", "a terminal"],
)
def test_progress_shows_only_once_the_work_has_proved_long(capsys, monkeypatch, live, times, shown):
    now = 0
    monkeypatch.setattr(terminal, "time", SimpleNamespace(monotonic=lambda: now))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: live)
    with terminal.progress() as show:
        for done, time in enumerate(times):
            now = time
            show("Indexing", done, 9)
    assert capsys.readouterr() == ("", shown)
