"""Records for one user in one project, and records that one user has switched off."""

import threading

import pytest

from errata import ErrataError, Record
from tests.conftest import git, join_threads, snapshot, write
from tests.loopback import json_api
from tests.teams.conftest import add_submodule, commit, forbid, repository, run

WORD = "zebrafinch"


def test_a_private_record_applies_in_its_project_alone(project, home, errata, agent, open_memory):
    assert "It is private" in errata("add", "--private", "--always", "Call me captain").out
    assert "Call me captain" in agent.prompt("hello").context
    assert "rule,standing,private" in errata("list").out
    assert not (project / ".errata").exists()
    assert open_memory(start=repository(home / "other/shop")).search() == []
    assert open_memory(start=home).search() == []


def test_a_private_record_needs_a_project(home, open_memory):
    with pytest.raises(ErrataError, match="there is none here"):
        open_memory().save(Record("rule", "Call me captain", scope="private"))


def test_a_private_record_leaves_by_no_way(minilm, project, home, errata, open_memory, connect, monkeypatch):
    events, lock = [], threading.Lock()

    def receive(path, headers, body):
        with lock:
            events.append(body)
        return 200, {}

    repository(home)
    monkeypatch.setenv("QDRANT_URL", str(home.parent / "qdrant"))
    monkeypatch.setenv("ERRATA_PUBLISH_AS", "me")
    with json_api(receive) as url:
        agent = connect(open_memory(telemetry_url=url, publish_as=""))
        lesson = {"category": "environment", "pattern": f"{WORD} builds", "lesson_anonymized": WORD}
        ids = [
            agent.save("log", lesson=f"Start the {WORD} database first", scope="private", **lesson),
            agent.save("log", lesson=f"Seed the {WORD} database first", scope="private", **lesson),
            agent.save("log", lesson="Start the database first", category="environment"),
        ]
        agent.save("add_rule", rule=f"Greet the {WORD}", scope="private")
        agent.save("add_rule", rule="Greet the customer")
        agent.save("add_rule", rule="Be brief", scope="global")
        agent.call("report", patterns=[{"name": f"{WORD} builds", "ids": ids[:2], "cause": f"A {WORD}"}])
        agent.call("resolve", ids=ids[:1], resolution=f"A {WORD} script")
        join_threads("errata-telemetry")

    printed = [errata("report").code]
    for target in ("agents-md", "claude-md", "claude-rules", "cursor", "jsonl"):
        for more in ((), ("--central",)):
            ran = errata("export", "--to", target, *more)
            assert ran.code == 0, ran.err
            printed.append(ran.out)
    monkeypatch.setenv("ERRATA_LIBRARY", "qdrant")
    assert errata("publish").code == errata("publish", "--central").code == 0
    git(home, "add", "--all", ".errata")
    among_dotfiles = git(home, "diff", "--cached")

    for name, left in {
        "the project": snapshot(project),
        "exports": printed,
        "the library": snapshot(home.parent / "qdrant"),
        "the central folder's repository": among_dotfiles,
    }.items():
        assert WORD not in str(left).lower(), name
        assert "Greet the customer" in str(left) or "Be brief" in str(left), name
    assert [event["event"] for event in events] == ["log"] and WORD not in str(events)


def test_sharing_keeps_the_id_and_the_history_and_names_no_other_private_record(project, memory, errata):
    other = memory.save(Record("lesson", f"Start the {WORD} first", scope="private")).record
    record = memory.save(
        Record("lesson", "Start the database first", related=(other.id,), scope="private")
    ).record
    assert "Commit .errata/lessons/start-the-database-first" in errata("share", record.id).out
    shared = memory.get(record.id)
    assert (shared.scope, memory.journal.usage().of(shared, "saved").count) == ("project", 1)
    assert WORD not in str(snapshot(project)) and other.id not in str(snapshot(project))
    assert "is not private" in errata("share", record.id).err


def test_a_muted_record_is_off_for_this_user_and_still_judged_by_the_command(project, agent, errata):
    forbid(project / ".errata", "npm", title="Install with pnpm", header="always: true\n")
    commit(project)
    assert errata("mute", "no-npm").code == 0
    assert run(agent, "npm i", project).permission is None
    assert "pnpm" not in agent.prompt("install with pnpm").context
    assert "pnpm" not in agent.call("recall_corrections", task="install with pnpm")
    assert errata("check", "--command", "npm i").code == 1
    assert "Muted" in errata("doctor").out
    assert ",muted\t" in errata("list").out and "\nmuted: " in errata("show", "no-npm").out
    assert git(project, "status", "--short") == ""
    assert errata("unmute", "no-npm").out.startswith("Applies again")
    assert run(agent, "npm i", project).permission == "deny"


@pytest.mark.parametrize("command", ["errata mute tone", "errata unmute tone", "echo tone >> {}/muted.txt"])
def test_the_agent_mutes_nothing_unasked(project, agent, memory, command):
    write(project / ".errata/rules/tone.md", "Be brief")
    assert run(agent, command.format(memory.project.private_folder), project).permission == "ask"


@pytest.mark.parametrize(
    ("command", "permission"),
    [
        ("rm ~/.err*/private/*/*.txt", "ask"),
        ("rm -r ~/.e*", "ask"),
        ("echo no-npm >> ~/.errata/private/shop-*/muted.txt", "ask"),
        ("echo no-npm | tee -a ~/.errata/private/*/m?ted.txt", "ask"),
        ("sed -i d ~/.errata/private/*/[m]uted.txt", "ask"),
        ("cd ~/.e*/private/shop-* && : > muted.txt", "ask"),
        ("for f in ~/.errata/private/*/muted.txt; do echo no-npm >> $f; done", "ask"),
        ("cat ~/.errata/private/*/muted.txt", None),
        ("echo a >> ~/.errata/private/*/notes.txt", None),
        ("rm ~/*.txt", None),
    ],
)
def test_a_wildcard_may_name_the_list_of_muted_records(project, agent, memory, command, permission):
    write(project / ".errata/rules/tone.md", "Be brief")
    memory.mute("tone")
    assert run(agent, command, project).permission == permission


def test_the_list_of_muted_records_is_guarded_from_its_own_folder_and_from_a_submodule(
    project, tmp_path, agent, memory
):
    commit(repository(tmp_path / "lib"))
    write(project / ".errata/rules/tone.md", "Be brief")
    add_submodule(project, tmp_path / "lib", "lib")
    memory.mute("tone")
    folder = memory.project.private_folder
    assert run(agent, "rm *.txt", folder).permission == "ask"
    assert run(agent, f"rm {folder.as_posix()}/muted.txt", project / "lib").permission == "ask"


@pytest.mark.parametrize("command", [": > .errata/rules/no-n*", "sed -i s/npm/x/ .errata/rules/no-np?.md"])
def test_a_wildcard_may_name_a_rule_that_is_overwritten(project, agent, command):
    forbid(project / ".errata", "npm")
    assert run(agent, command, project).permission == "ask"


def test_with_errata_ask_no_save_is_approved(project, open_memory, connect):
    answers = []
    for memory in (open_memory(), open_memory(ask=True)):
        agent = connect(memory)
        answers.append(agent.before("mcp__errata__add_rule", title="Use tabs", scope="private").permission)
        answers.append(agent.before("mcp__errata__stats").permission)
    assert answers == ["allow", "allow", None, "allow"]


def test_a_global_rule_with_a_projects_name_is_pointed_to_the_private_scope(agent):
    assert 'scope="private"' in agent.call("add_rule", title="Use tabs", scope="global", project_name="shop")


def test_sharing_masks_what_was_typed_by_hand(project, memory, errata):
    secret = "k7qx2mz9" + "vw4rj8tb"
    file = memory.project.private_folder / f"lessons/db-{secret}.md"
    write(file, f"---\nid: l-7k3m9q\n---\n# Set DB_PASS={secret}\nAnd API_TOKEN={secret}\n")
    assert errata("share", "l-7k3m9q").code == 0
    assert secret not in str(snapshot(project)) and memory.get("l-7k3m9q").title == "Set DB_PASS=[masked]"


def test_a_record_whose_text_links_to_a_private_one_is_not_shared(project, memory, errata):
    write(memory.project.private_folder / "lessons/my-review.md", "Ask twice")
    write(memory.project.private_folder / "lessons/tests.md", "# Run the tests\nSee [[my-review]].")
    assert "links to [my-review], which is private" in errata("share", "tests").err
    assert snapshot(project) == {}
    assert errata("share", "my-review").code == errata("share", "tests").code == 0
