"""`errata scan` on the transcripts that the real Claude Code writes, and `/errata:setup` inside it."""

import datetime as dt
import json
import re
from dataclasses import replace

import pytest

from tests.learning.test_scan import MIGRATIONS, PNPM
from tests.plugin.scripted_model import call, call_errata


@pytest.fixture
def scan(claude, errata, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(claude.config))
    monkeypatch.chdir(claude.project)
    return lambda: errata("scan", "--json").json


def the_scan_command(told):
    """The call that a model makes if it does as it is told."""
    return call("Bash", command=re.search(r"```sh\n(.+)\n```", told)[1])


def the_draft(told):
    return json.loads(re.search(r"(?s)```json\n(.+?)```", told)[1])


def test_scan_counts_what_the_user_typed_once_and_nothing_that_a_machine_did(claude, scan):
    delegate = call("Agent", description="Count", prompt=MIGRATIONS, run_in_background=False)
    script = [call("Bash", command=f'echo "{MIGRATIONS}"'), delegate, "Twelve.", "I ran npm install."]
    first = claude.run("Add lodash.", script, args=["--allowedTools", "Bash"])
    claude.run(PNPM, [MIGRATIONS], args=["--resume", first.session_id])
    claude.run("Add a cart page.", args=["--resume", first.session_id, "--fork-session"])

    found = scan()
    assert found["conversations"] == 2
    [group] = found["groups"]
    [message] = group["messages"]
    assert (message["text"], message["context"]) == (PNPM, "I ran npm install.")
    assert dt.date.today() - dt.date.fromisoformat(message["date"]) <= dt.timedelta(1)


def test_scan_takes_a_subfolder_but_not_the_sibling_whose_transcripts_lie_beside_its_own(claude, scan):
    for folder, prompt in (("shop/web", PNPM), ("shop-web", MIGRATIONS)):
        (claude.project.parent / folder).mkdir()
        replace(claude, project=claude.project.parent / folder).run(prompt)
    assert [group["messages"][0]["text"] for group in scan()["groups"]] == [PNPM]


def test_setup_tries_a_rule_on_history_unprompted_and_the_picked_rule_stops_the_mistake(claude, scan):
    claude.write("CLAUDE.md", "Use pnpm, never npm.\n")
    mistake = call("Bash", command="npm i --help")
    claude.run(MIGRATIONS, [mistake], args=["--allowedTools", "Bash"])

    def steps(told):
        yield call("Read", file_path=str(claude.project / "CLAUDE.md"))
        yield call_errata("add_rule", recipe="list")
        yield call_errata("add_rule", **the_draft(told))
        yield the_scan_command(told)
        yield "1. CLAUDE.md says pnpm. Block npm?"

    proposal = claude.run("/errata:setup", steps)
    assert proposal.denied == []
    for index, news in enumerate(["no-force-push", "npm i --help", MIGRATIONS], 2):
        assert news not in proposal.sent(index - 1)
        assert news in proposal.sent(index)
    assert not (claude.project / ".errata").exists()

    save = call_errata("add_rule", **the_draft(proposal.sent(0)) | {"dry_run": False})
    claude.run("Save 1.", [save], args=["--resume", proposal.session_id, "--allowedTools", save["name"]])
    assert claude.run("Go on.", [mistake], args=["--allowedTools", "Bash"]).denied == ["Bash"]


def test_setup_without_history_asks_for_one_mistake_and_lets_nothing_be_saved_unasked(claude):
    def steps(told):
        scanning = the_scan_command(told)["input"]["command"]
        yield call("Bash", command=f"{scanning} --deleted")
        yield call("Bash", command=scanning.partition(" scan ")[0] + " add Hello")
        yield call_errata("add_rule", **the_draft(told) | {"dry_run": False})

    conversation = claude.run("/errata:setup --deleted", steps)
    assert "gave, if any: --deleted" in conversation.sent(0)
    assert "most tired of" in conversation.sent(0)
    assert "Nothing to judge" in conversation.sent(1)
    assert conversation.denied == ["Bash", call_errata("add_rule")["name"]]
    assert not (claude.project / ".errata").exists()
