"""After any sequence of saves, hand edits and deletions, the running index answers as a rebuilt one does."""

import contextlib
import itertools
import os
import shutil
import time
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from errata import ErrataError, Memory, Record, Settings
from errata.search.models import Models
from errata.store import listing, loader
from tests.conftest import write

WORDS = ["pnpm", "deploy", "index", "tests", "배송비"]
titles = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)
places = st.sampled_from(["rules/a.md", "rules/deep/b.md", "lessons/c.md", "lessons/a.md"])
headers = st.sampled_from(["", "status: archived", "supersedes: a", "when: [ship it]", "status: odd"])
picks = st.integers(0, 20)


def answers(memory):
    current = memory.snapshot()
    ranked = [
        {m.record.file: m.score for m in memory.recall(q, 99, floor=-99)} for q in ("pnpm tests", "배송비")
    ]
    return current.all, current.problems, ranked


class Store(RuleBasedStateMachine):
    def __init__(self, root):
        super().__init__()
        self.root, self.folder = root, root / "shop/.errata"
        self.folder.mkdir(parents=True)
        write(root / "shop/.git/HEAD", "ref: refs/heads/main")
        self.settings = Settings(
            start=root / "shop", home=root / "central", cache=root / "cache", state=root / "state"
        )
        self.memory = Memory(self.settings)

    def teardown(self):
        self.memory.close()

    def picked(self, pick):
        files = sorted(self.folder.rglob("*.md"), key=lambda file: file.name.rpartition("-")[0] or str(file))
        return [files[pick % len(files)]] if files else []

    @rule(kind=st.sampled_from(["rule", "lesson", "context"]), title=titles, central=st.booleans())
    def save(self, kind, title, central):
        self.memory.save(Record(kind, title, scope="global" if central else "project"))

    @rule(pick=picks, title=titles, then=st.sampled_from(["keep", "forget", "restore"]))
    def revise(self, pick, title, then):
        for file in self.picked(pick):
            # A hand edit may have left it unreadable.
            with contextlib.suppress(ErrataError):
                id = self.memory.revise(str(file), title=title).record.id
                if then != "keep":
                    getattr(self.memory, then)(id)

    @rule(place=places, header=headers, title=titles)
    def write_by_hand(self, place, header, title):
        write(self.folder / place, f"---\n{header}\n---\n# {title}\n")

    @rule(pick=picks)
    def edit_keeping_size_and_time(self, pick):
        for file in self.picked(pick):
            before = file.stat()
            write(file, file.read_bytes().replace(b"index", b"tests").replace(b"pnpm", b"yarn"))
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    @rule(pick=picks, place=places)
    def move(self, pick, place):
        for file in self.picked(pick):
            (self.folder / place).parent.mkdir(parents=True, exist_ok=True)
            file.replace(self.folder / place)

    @rule(pick=picks, with_its_folder=st.booleans())
    def delete(self, pick, with_its_folder):
        for file in self.picked(pick):
            shutil.rmtree(file.parent) if with_its_folder else file.unlink()

    @rule()
    def restart(self):
        self.memory.close()
        self.memory = Memory(self.settings)

    @invariant()
    def answers_as_a_rebuilt_index_does(self):
        *running, ranked = answers(self.memory)
        with Memory(replace(self.settings, cache=self.root / "rebuilt")) as rebuilt:
            *expected, scores = answers(rebuilt)
        shutil.rmtree(self.root / "rebuilt", ignore_errors=True)
        assert running == expected
        assert ranked == [pytest.approx(each, abs=1e-3) for each in scores]


def test_the_running_index_answers_as_a_rebuilt_one_does(minilm, tmp_path, monkeypatch):
    encoder = Models([minilm], download=False, warn=print).encoder()
    # Each rebuilt index would run the model over the same texts again.
    row = cache(lambda text, encode=encoder.encode: encode([text])[0])
    monkeypatch.setattr(encoder, "encode", lambda texts: np.stack(list(map(row, texts))))
    monkeypatch.setattr(Models, "encoder", lambda models: encoder)
    roots = (tmp_path.resolve() / str(number) for number in itertools.count())
    run_state_machine_as_test(
        lambda: Store(next(roots)), settings=settings(max_examples=6, stateful_step_count=20)
    )


def test_an_edit_within_one_tick_of_the_clock_is_seen(project, memory, monkeypatch):
    """On a file system that keeps whole seconds, it leaves the file's stamp as it was."""
    second = time.time_ns() // 10**9 * 10**9
    monkeypatch.setattr(listing, "stamp", lambda status: (second, second, status.st_size, status.st_ino))
    monkeypatch.setattr(loader, "time", SimpleNamespace(time_ns=lambda: second, monotonic=time.monotonic))
    for title in ("Use tabs", "Use taps"):
        write(project / ".errata/rules/a.md", title)
        assert memory.get("a").title == title
