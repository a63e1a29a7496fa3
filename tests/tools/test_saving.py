import re
from pathlib import Path

import pytest

from errata.tools.saving import FIELDS
from tests.conftest import snapshot

CALLS = {
    "record_decision": {
        "task": "Answer about shipping",
        "decision": "edit",
        "draft": "Two days",
        "corrected_text": "Five days",
        "reason": "Candles cure",
    },
    "add_rule": {
        "title": "Use pnpm",
        "description": "In every package",
        "what_was_wrong": "npm ran",
        "what_is_right": "pnpm runs",
        "why": "One lock file",
        "good_example": "pnpm add",
        "bad_example": "npm i",
        "file_paths": ("web/**",),
        "tech_stack": ("node",),
        "always": True,
    },
    "log": {
        "category": "environment",
        "lesson": "Start the database first",
        "what_happened": "Refused",
        "user_wanted": "Green tests",
        "solution_candidates": "A make target",
        "pattern": "db-down",
    },
    "set_project_context": {
        "title": "Billing",
        "content": "Runs nightly",
        "category": "service",
        "related_services": ("ledger",),
    },
}
each_tool = pytest.mark.parametrize("tool", CALLS)


def in_project(tool, name):
    return {"record_decision": {}, "log": {"project": name}}.get(tool, {"project_name": name})


@each_tool
def test_every_argument_reaches_its_field_and_the_answer_starts_with_id_and_file(agent, memory, tool):
    sent = CALLS[tool] | {"when": ("set things up",), "tags": ("ops",)}
    id, file = re.fullmatch(r"\[(.+)\] (\.errata/.+\.md): saved\.", agent.call(tool, **sent)).groups()
    record = memory.get(id)
    assert Path(record.file) == Path(file).resolve()
    assert {name: getattr(record, FIELDS.get(name, name)) for name in sent} == sent


@each_tool
def test_a_global_record_is_kept_centrally(agent, memory, project, home, tool):
    record = memory.get(agent.save(tool, **CALLS[tool], scope="global"))
    assert (Path(record.file).parents[1], record.project) == (home / ".errata", "")
    assert not (project / ".errata").exists()


@each_tool
def test_with_a_root_a_save_goes_to_that_project_whatever_name_is_sent(agent, memory, project, tool):
    record = memory.get(agent.save(tool, **CALLS[tool], **in_project(tool, "blog")))
    assert (Path(record.file).parents[1], record.project) == (project / ".errata", "")


@each_tool
@pytest.mark.parametrize("name", ["blog", "/srv/code/blog/", "C:\\code\\blog"])
def test_with_no_root_a_save_is_central_and_says_so(open_memory, connect, home, tool, name):
    memory = open_memory()
    answer = connect(memory).call(tool, **CALLS[tool], **in_project(tool, name))
    reach = "the project blog" if in_project(tool, name) else "every project"
    assert f"kept centrally and applies to {reach}." in answer
    assert Path(memory.search()[0].file).parents[1] == home / ".errata"


def test_errata_dir_keeps_records_out_of_the_repository(project, home, monkeypatch, open_memory, connect):
    monkeypatch.setenv("ERRATA_DIR", str(home / ".errata"))
    memory = open_memory()
    agent = connect(memory)
    assert memory.get(agent.save("add_rule", rule="Use pnpm")).project == "shop"
    assert agent.call("recall_corrections", task="pnpm").count("Use pnpm") == 1
    assert not (project / ".errata").exists()
    assert "pnpm" not in connect(open_memory(project="blog")).call("recall_corrections", task="pnpm")


@pytest.mark.parametrize(
    ("sent", "stored"),
    [
        ({"rule": "Be brief"}, ("Be brief", "", True)),
        ({"title": "Be brief"}, ("Be brief", "", False)),
        ({"rule": "Be brief", "always": False}, ("Be brief", "", False)),
        ({"rule": "Be brief", "title": "Tone"}, ("Tone", "Be brief", True)),
    ],
)
def test_rule_implies_always_and_title_does_not(agent, memory, sent, stored):
    record = memory.get(agent.save("add_rule", **sent))
    assert (record.title, record.text, record.always) == stored


def test_other_spellings_are_stored_as_ours(agent, memory):
    assert memory.get(agent.save("log", category="지식 부족", lesson="a")).category == "missing-knowledge"
    assert memory.get(agent.save("record_decision", task="b", decision="Approved")).decision == "approve"


def test_what_is_meant_for_telemetry_is_not_written_into_the_record(agent, memory):
    id = agent.save("log", **CALLS["log"], lesson_anonymized="Nameless", language="ko-KR")
    assert not re.search("Nameless|ko-KR", Path(memory.get(id).file).read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "text", ["Array<User>", "x => y, see #12", "\"a 'b' c\": d", "## Why\n```py\n  x\n```\n---", "提交 🙂"]
)
def test_text_comes_back_exactly(agent, memory, text):
    id = agent.save("add_rule", title=text, good_example=text)
    assert (memory.get(id).title, memory.get(id).good_example) == (text, text)
    assert agent.call("search", id=id).endswith(f"## Good example\n{text}")


def test_a_password_is_masked_aloud_and_a_commit_hash_stays(agent, project, home):
    commit = "3f786850e387550fdab836ed7e6dc881de23001b"
    answer = agent.call("log", category="environment", lesson=f"postgres://app:hunter2x@db/x broke {commit}")
    assert "was masked" in answer and "hunter2x" not in answer
    assert commit.encode() in b"".join(snapshot(project).values())
    assert b"hunter2x" not in b"".join(snapshot(project, home).values())


def test_a_contradicting_rule_names_the_first_and_can_supersede_it(agent, project):
    jest = agent.save("add_rule", title="Test with Jest", when="write unit tests")
    answer = agent.call("add_rule", title="Test with Vitest", when="write unit tests")
    vitest = answer[1:9]
    assert f"[{jest}] Test with Jest" in answer
    assert f'revise(id="{vitest}", changes={{"supersedes": [ID]}})' in answer
    agent.call("revise", id=vitest, changes={"supersedes": [jest]})
    recalled = agent.call("recall_corrections", task="write unit tests")
    assert vitest in recalled and jest not in recalled
    assert len(snapshot(project)) == 2


def test_forgetting_a_superseding_rule_brings_the_old_one_back(agent, memory):
    old = agent.save("add_rule", title="Test with Jest")
    answer = agent.call("add_rule", title="Test with Vitest", supersedes=old)
    assert answer.endswith(f"Archived by it: [{old}].")
    agent.call("forget", id=answer[1:9])
    assert memory.get(old).status == "open"


@pytest.mark.parametrize("tool", ["add_rule", "record_decision"])
def test_an_exact_repeat_writes_nothing_and_counts_as_a_recurrence(agent, project, tool):
    id = agent.save(tool, **CALLS[tool])
    before = snapshot(project)
    assert re.fullmatch(rf"\[{id}\] .*nothing new was written\.", agent.call(tool, **CALLS[tool]))
    assert snapshot(project) == before
    assert "recurred 1" in agent.call("stats")


def test_a_repeat_that_reaches_further_gives_the_record_that_reach(agent, memory):
    id = agent.save("add_rule", title="Use pnpm")
    assert agent.save("add_rule", rule="Use pnpm", file_paths="web/**") == id
    assert (memory.get(id).always, memory.get(id).paths) == (True, ("web/**",))
    assert memory.journal.usage().of(memory.get(id), "repeated").count == 0


def test_a_repeated_lesson_is_saved_and_linked_with_nothing_left_to_settle(agent, memory):
    first = agent.save("log", **CALLS["log"])
    answer = agent.call("log", **CALLS["log"])
    assert answer.endswith(f"logged before:\n[{first}] Start the database first (pattern: db-down)")
    assert memory.get(answer[1:9]).related == (first,)


def test_context_is_upserted_and_the_old_text_can_be_restored(agent, memory, project):
    agent.call("add_rule", title="Billing runs hourly")
    id = agent.save("set_project_context", **CALLS["set_project_context"])
    before = snapshot(project)
    answer = agent.call("set_project_context", title="billing", content="Runs hourly", related_services="tax")
    assert answer.endswith("updated; the earlier version is in the trash.")
    record = memory.get(id)
    assert (record.text, record.category) == ("Runs hourly", "service")
    assert record.related_services == ("ledger", "tax")
    memory.restore(id)
    assert snapshot(project) == before


def test_a_second_edit_of_one_kind_is_kept_as_evidence(agent):
    first = agent.save("record_decision", **CALLS["record_decision"])
    answer = agent.call("record_decision", **CALLS["record_decision"] | {"draft": "One day"})
    assert first in answer and "If one is the same problem" in answer and "forget" not in answer
