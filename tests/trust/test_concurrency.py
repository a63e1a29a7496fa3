"""Several agents at once."""

import contextlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from errata import ErrataError, Record
from errata.store.writer import Writer
from tests.conftest import write

AGENT = """
import sys
import filelock, markdown_it
from errata import Memory
from errata import Record
name = sys.argv[1]
with Memory() as memory:
    print(flush=True)
    sys.stdin.read()
    id = memory.save(Record("lesson", f"Lesson {name}")).record.id
    memory.revise(id, what_happened=name)
    memory.save(Record("rule", "Use pnpm"))
    memory.save(Record("context", "Services", related_services=(name,)))
    memory.revise("shared", why=name)
    print(id)
"""


def test_twenty_processes_that_save_and_revise_at_once_lose_nothing(project, memory):
    write(project / ".errata/rules/shared.md", "# Shared\n## Why\nfirst\n")
    names = [f"agent{number}" for number in range(20)]
    with contextlib.ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        agents = [
            stack.enter_context(subprocess.Popen([sys.executable, "-c", AGENT, n], **pipes)) for n in names
        ]
        for agent in agents:
            agent.stdout.readline()
        for agent in agents:
            agent.stdin.close()
        ids = [agent.stdout.read().strip() for agent in agents]
    assert {agent.returncode for agent in agents} == {0}
    assert [(r.title, r.what_happened) for r in map(memory.get, ids)] == [(f"Lesson {n}", n) for n in names]
    assert sorted(rule.title for rule in memory.search(kind="rule")) == ["Shared", "Use pnpm"]
    [context] = memory.search(kind="context")
    assert sorted(context.related_services) == sorted(names)
    earlier = [version.record().why for version in memory.trash.contents() if version.id == "shared"]
    assert sorted([memory.get("shared").why, *earlier]) == sorted(["first", *names])
    assert (memory.snapshot().problems, list(project.rglob("*.tmp"))) == ([], [])


def test_parallel_calls_and_hooks_in_one_server_lose_nothing(agent, memory):
    def work(number):
        id = agent.save("log", category="environment", lesson=f"Lesson {number}")
        agent.call("resolve", ids=[id], resolution=f"Fix {number}")
        memory.recall("lesson")
        return id

    with ThreadPoolExecutor(8) as pool:
        ids = list(pool.map(work, range(16)))
    assert [memory.get(id).resolution for id in ids] == [f"Fix {number}" for number in range(16)]


def test_a_writer_that_never_finishes_refuses_saves_but_not_answers(project, memory, agent, monkeypatch):
    write(project / ".errata/rules/tone.md", "No exclamation marks.")
    monkeypatch.setattr(Writer.locked.__wrapped__, "__defaults__", (0.05,))
    with Writer(memory.settings.state).locked():
        for note in ("staging", "unfinished.json"):
            write(memory.settings.state / note, "[]")
        answer = agent.prompt("exclamation marks")
        assert "[tone]" in answer.context and not answer.notice
        with pytest.raises(ErrataError, match="Another Errata is writing"):
            memory.save(Record("rule", "Use pnpm"))
    assert not memory.save(Record("rule", "Use pnpm")).repeat
