"""What was acknowledged is on disk, and what was refused changed nothing."""

import errno
import itertools
import os
import random
import signal
import subprocess
import sys
import time

import pytest

from errata import ErrataError
from errata.records import writing
from errata.store import writer
from tests.conftest import snapshot, write

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="mounts need a Linux namespace")
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals, limits or modes")
IDS = ("a", "b", "c")

# Dies just before its Nth call that flushes, renames or removes a file. The trash's calls are left out.
DYING = """
import contextlib, os, sys
from errata import Memory
calls = 0
def mortal(real):
    def call(*arguments, **options):
        global calls
        if (calls := calls + 1) == int(sys.argv[1]):
            os._exit(9)
        return real(*arguments, **options)
    return call
memory = Memory()
memory.trash.keeping = lambda *arguments: contextlib.nullcontext()
memory.project.identity.keep()
os.replace, os.unlink, os.fsync = map(mortal, (os.replace, os.unlink, os.fsync))
memory.resolve(["a", "b", "c"], "fixed") if sys.argv[2] == "resolve" else memory.snapshot()
"""
BUSY = """
import itertools, sys
from errata import Memory
from errata import Record
memory = Memory()
for number in itertools.count():
    name = f"{sys.argv[1]}.{number}"
    memory.save(Record("rule", f"Rule {name}", why="x" * 20_000))
    memory.resolve(["a", "b", "c"], name)
    print(name, flush=True)
"""
# Prints how each kind of write ends, between two commands of the test's.
ATTEMPTS = """
import os, sys
from pathlib import Path
from errata import Memory
from errata import Record
from errata.hooks.runner import Hooks
from errata.errors import explain
memory, long = Memory(), "x" * 9000
memory.forget("gone")
def held():
    contents = {file: file.is_file() and file.read_bytes() for file in Path(".errata/lessons").iterdir()}
    return contents, memory.trash.contents()
before = held()
exec(sys.argv[1])
for attempt in (
    lambda: memory.save(Record("lesson", "New", what_happened=long)),
    lambda: memory.revise("a", what_happened=long),
    lambda: memory.resolve(["a", "b", "c"], long),
    lambda: memory.restore("gone"),
    lambda: memory.forget("big"),
):
    try:
        print("accepted", attempt().__class__)
    except OSError as error:
        print(explain(error))
assert held() == before
assert "[a]" in str(Hooks(memory).answer({"hook_event_name": "UserPromptSubmit", "prompt": "lesson"}))
exec(sys.argv[2])
assert len(memory.resolve(["a", "b", "c"], long)) == 3
"""
FILL = """
with open("filler", "wb", buffering=0) as filler:
    try:
        while True:
            filler.write(bytes(4096))
    except OSError:
        pass
"""


@pytest.fixture
def lessons(project):
    return [write(project / f".errata/lessons/{id}.md", f"# Lesson {id}\n") for id in IDS]


def strays(project):
    return list(project.rglob("*.tmp"))


def resolutions(memory):
    return {memory.get(id).resolution for id in IDS}


def die(moment, doing):
    code = subprocess.run([sys.executable, "-c", DYING, str(moment), doing], check=False).returncode
    assert code in (0, 9)
    return code == 9


def test_a_resolve_is_all_or_none_and_leaves_no_litter_wherever_it_dies(project, lessons, memory):
    before, halves, littered = snapshot(project), 0, 0
    for moment in itertools.count(1):
        died = die(moment, "resolve")
        halves += len({b"resolved" in file.read_bytes() for file in lessons}) == 2
        littered += bool(strays(project))
        if resolutions(memory) != {"fixed"}:
            assert died and snapshot(project) == before
        assert strays(project) == []
        if not died:
            break
        for file, data in before.items():
            write(file, data)
    assert halves and littered


def die_halfway(lessons):
    # The twelfth call would put the second file in its place.
    assert die(12, "resolve")
    assert [b"resolved" in file.read_bytes() for file in lessons] == [True, False, False]


def test_a_recovery_that_dies_too_is_taken_up_by_the_next(project, lessons, memory):
    before = snapshot(project)
    die_halfway(lessons)
    assert die(4, "read")
    assert resolutions(memory) == {""}
    assert snapshot(project) == before


def test_a_recovery_keeps_what_a_person_wrote_since_the_crash(lessons, memory):
    die_halfway(lessons)
    write(lessons[0], "# Mine")
    assert (resolutions(memory), memory.get("a").title) == ({""}, "Mine")


@posix_only
def test_kill_9_at_random_moments_loses_nothing_that_was_acknowledged(project, lessons, open_memory):
    moments, acknowledged = random.Random(7), set()
    for life in range(6):
        with subprocess.Popen([sys.executable, "-c", BUSY, str(life)], stdout=subprocess.PIPE) as writer:
            first = writer.stdout.readline()
            # Not a wait for anything: this picks the moment.
            time.sleep(moments.uniform(0, 0.1))
            writer.kill()
            names = (first + writer.stdout.read()).decode().split()
        assert writer.returncode == -signal.SIGKILL
        acknowledged |= {f"Rule {name}" for name in names}
        memory = open_memory()
        rules = memory.search(kind="rule")
        assert acknowledged <= {rule.title for rule in rules}
        assert {len(rule.why) for rule in rules} == {20_000}
        assert resolutions(memory) in ({names[-1]}, {f"{life}.{len(names)}"})
        assert (memory.snapshot().problems, strays(project)) == ([], [])
    assert len(memory.journal.events("saved")) >= len(acknowledged)
    assert memory.take_warnings() == []


def test_an_old_temporary_file_goes_with_the_next_report_and_one_in_use_stays(home):
    old, fresh, theirs = (
        write(home / name, "") for name in (".errata-0000000a.tmp", ".errata-0000000b.tmp", "notes.tmp")
    )
    for file in (old, theirs):
        os.utime(file, (0, 0))
    writer.write_atomically(home / "report.md", b"")
    assert set(strays(home)) == {fresh, theirs}


@pytest.fixture
def refusals(project, lessons):
    def attempt(harm, mend, *wrapper):
        for name in ("gone", "big"):
            write(project / f".errata/lessons/{name}.md", f"# {name}\n{'x' * 9000}")
        command = [*wrapper, sys.executable, "-c", ATTEMPTS, harm, mend]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        lines = done.stdout.splitlines()
        assert len(lines) == 5 and ".tmp" not in done.stdout
        assert all(line.endswith("then try again.") and f": {project.parent}" in line for line in lines), (
            lines
        )
        return {line.partition(":")[0] for line in lines}

    return attempt


def namespace(script):
    """The start of a command that has mounts of its own, which end with it."""
    probe = subprocess.run("unshare -rm mount -t tmpfs none .", shell=True, capture_output=True, check=False)
    if probe.returncode:
        pytest.skip("no tmpfs can be mounted here; the tests of RLIMIT_FSIZE and modes stand in")
    return "unshare", "-rm", "sh", "-ec", f'{script}; exec "$@"', "sh"


@linux_only
def test_a_full_disk_refuses_each_write_whole_and_still_answers(refusals):
    on_a_small_disk = namespace(
        "mkdir ../disk; mount -t tmpfs -o size=1m none ../disk; cp -a . ../disk; cd ../disk;"
        'export HOME="$PWD/home"'
    )
    assert refusals(FILL, "os.remove('filler')", *on_a_small_disk) == {os.strerror(errno.ENOSPC)}


@posix_only
def test_a_write_that_rlimit_fsize_cuts_short_is_refused_whole(refusals):
    limit = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, ({}, r.RLIM_INFINITY))".format
    assert refusals(limit(4096), limit("r.RLIM_INFINITY")) == {os.strerror(errno.EFBIG)}


@linux_only
def test_a_read_only_mount_refuses_each_write_and_still_answers(refusals):
    remount = "assert not os.system('mount -o remount,bind,{} .errata')".format
    mounted = namespace("mount --bind .errata .errata")
    assert refusals(remount("ro"), remount("rw"), *mounted) == {os.strerror(errno.EROFS)}


@posix_only
def test_a_folder_without_write_permission_refuses_each_write_and_still_answers(refusals):
    # Root writes anywhere, until it gives up the capability to.
    powerless = ("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else ()
    if powerless and subprocess.run(f"{' '.join(powerless)} true", shell=True, check=False).returncode:
        pytest.skip("root cannot give up its powers here")
    chmod = "os.chmod('.errata/lessons', {})".format
    assert refusals(chmod(0o555), chmod(0o755), *powerless) == {os.strerror(errno.EACCES)}


def test_an_injected_enospc_at_any_flush_changes_all_or_nothing(project, lessons, memory, monkeypatch):
    before, flush, failures = snapshot(project), os.fsync, 0
    for moment in range(25):
        calls = itertools.count()

        def flush_or_fail(handle, calls=calls, moment=moment):
            if next(calls) == moment:
                raise OSError(errno.ENOSPC, "No space left on device")
            flush(handle)

        monkeypatch.setattr(os, "fsync", flush_or_fail)
        trashed = snapshot(memory.settings.state / "trash")
        try:
            memory.resolve(IDS, "fixed")
        except OSError:
            failures += 1
            assert (snapshot(project), snapshot(memory.settings.state / "trash")) == (before, trashed)
        else:
            assert resolutions(memory) == {"fixed"}
            for file, data in before.items():
                write(file, data)
    assert failures == 10


@pytest.mark.parametrize(
    "save",
    [
        lambda file: write(file, "# Lesson C\n"),
        lambda file: write(file.with_suffix(".swp"), "# Lesson C\n").replace(file),
        lambda file: write(file, ""),
        lambda file: file.rename(file.with_suffix(".md~")),
    ],
    ids=["in place", "by rename", "half written", "moved away"],
)
def test_an_editor_that_saves_during_our_edit_wins(project, lessons, memory, monkeypatch, save):
    edit, as_left = writing.edit, {}

    def edit_while_a_person_saves(data, record, changes):
        if record.id == "c":
            save(lessons[2])
            as_left.update(snapshot(project))
        return edit(data, record, changes)

    monkeypatch.setattr(writing, "edit", edit_while_a_person_saves)
    with pytest.raises(ErrataError, match=r"c\.md was changed meanwhile, so nothing was saved"):
        memory.resolve(IDS, "fixed")
    assert (snapshot(project), memory.trash.contents()) == (as_left, [])
