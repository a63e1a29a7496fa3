import threading

import pytest

from errata import ErrataError, Record
from errata.exchange.publishing import publish
from errata.library import library
from errata.server.mirror import Mirror
from tests.conftest import snapshot, write

LESSON = "Verify the signature of a payment webhook before parsing it"
TASK = "handle the payment webhook and check its signature"

pytestmark = pytest.mark.usefixtures("minilm", "back_end")


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """On a busy machine, the library would answer too late for a hook."""
    monkeypatch.setattr("errata.memory._LIBRARY_SECONDS", 30.0)


def recalled(memory):
    return [match.record.id for match in memory.recall(TASK)]


def test_a_lesson_is_recalled_in_another_repository_until_it_is_resolved(project, errata, elsewhere, connect):
    write(
        project / ".errata/lessons/sig.md",
        f"# {LESSON}\n## What happened\nA forged refund, with token=" + "abc123def456\n",
    )
    assert errata("publish").out == "shop: sent 1, removed 0, unchanged 0.\n"

    agent = connect(elsewhere())
    assert f"[shop:sig] (advice from the library) {LESSON}" in agent.call("recall_corrections", task=TASK)
    assert "[shop:sig] (advice from the library)" in agent.prompt(TASK).context
    for id in ("shop:sig", "sig"):
        assert "A forged refund, with token=[masked]" in agent.call("search", id=id)
    assert "No record has the id" in agent.refused("forget", id="shop:sig")

    errata("resolve", "sig", "-m", "A shared verifier")
    assert errata("publish", "--json").json["removed"] == ["sig"]
    assert "shop:sig" not in agent.call("recall_corrections", task=TASK)


def test_only_what_changed_is_sent_and_only_this_source_is_removed(project, home, errata, elsewhere):
    blog = elsewhere()
    blog.save(Record("lesson", LESSON))
    publish(blog)
    write(home / ".errata/rules/private.md", "My own rule")
    for name in "abc":
        write(project / f".errata/rules/{name}.md", f"Rule {name}")
    assert (
        errata("publish", "--dry-run").out
        == "+ a\n+ b\n+ c\nshop: would send 3, would remove 0, unchanged 0.\n"
    )
    assert errata("publish", "--json").json["sent"] == ["a", "b", "c"]
    write(project / ".errata/rules/a.md", "Rule a, reworded")
    (project / ".errata/rules/b.md").unlink()
    before = snapshot(project)
    assert errata("publish").out == "shop: sent 1, removed 1, unchanged 1.\n"
    assert "would remove 2" in errata("publish", "--remove", "--dry-run").out
    assert "removed 2" in errata("publish", "--remove").out
    assert (publish(blog).unchanged, snapshot(project)) == (1, before)


def test_a_run_that_was_cut_off_is_finished_by_the_next(project, memory, monkeypatch):
    def crash(stage, done, total):
        raise KeyboardInterrupt

    monkeypatch.setattr(library, "_BATCH", 2)
    for name in "abcde":
        write(project / f".errata/rules/{name}.md", f"Rule {name}")
    with pytest.raises(KeyboardInterrupt):
        publish(memory, progress=crash)
    assert publish(memory).sent == ["c", "d", "e"]


def test_a_library_rule_is_never_standing_or_enforced(project, memory, elsewhere, connect, monkeypatch):
    header = "---\nalways: true\nchecks: [{target: command, forbid: ^curl}]\n---\n"
    write(project / ".errata/rules/sig.md", f"{header}# {LESSON}\n")
    publish(memory)
    blog = elsewhere()
    monkeypatch.chdir(blog.project.root)
    agent = connect(blog)
    assert "shop:sig" not in agent.prompt("hello").context
    assert agent.before("Bash", command="curl x") == {}
    assert agent.call("recall_corrections", task=TASK).startswith("Closest records")


def test_a_copy_never_comes_and_an_equal_local_record_comes_first(project, memory, elsewhere):
    write(project / ".errata/lessons/sig.md", LESSON)
    publish(memory)
    assert recalled(memory) == ["sig"]
    blog = elsewhere()
    equal = blog.save(Record("rule", LESSON)).record
    assert recalled(blog) == [equal.id, "shop:sig"]
    copy = blog.save(Record("lesson", LESSON)).record
    blog.resolve([copy.id], "Fixed here")
    assert recalled(blog) == [equal.id]


def test_vectors_of_another_model_are_refused_and_named(project, memory, errata, elsewhere):
    blog = elsewhere()
    blog.models().encoder().key = "0000"
    blog.models().encoder().name = "their/model"
    blog.save(Record("lesson", LESSON))
    publish(blog)
    write(project / ".errata/rules/a.md", "A rule")
    with pytest.raises(ErrataError, match="holds vectors of their/model"):
        publish(memory)
    assert recalled(memory) == []
    assert "their/model" in memory.take_warnings()[0]
    ran = errata("doctor")
    assert (ran.code, "holds vectors of their/model" in ran.out) == (1, True)


def test_central_records_reach_a_persons_other_machine_and_neither_removes_the_others(
    elsewhere, connect, monkeypatch
):
    done, publish_now = threading.Semaphore(0), Mirror._publish
    monkeypatch.setattr(Mirror, "_publish", lambda self: (publish_now(self), done.release()))
    laptop, desktop = (elsewhere(name, publish_as="kim") for name in ("laptop", "desktop"))
    agent = connect(laptop)
    assert done.acquire(timeout=60)
    id = agent.save("log", category="environment", lesson=LESSON, scope="global")
    assert done.acquire(timeout=60)
    publish(desktop, central=True)
    assert (recalled(desktop), recalled(laptop)) == ([f"kim:{id}"], [id])
    agent.call("forget", id=id)
    assert done.acquire(timeout=60)
    assert recalled(desktop) == []
