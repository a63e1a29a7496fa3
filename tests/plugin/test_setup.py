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


def the_scan_command(claude):
    """The call that a model makes if it does as it is told."""
    told = claude.run("/errata:setup").sent(0)
    return call("Bash", command=re.search(r"```sh\n(.+)\n```", told)[1])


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


def test_setup_scans_unprompted_and_the_picked_rule_stops_the_mistake_next_time(claude, scan):
    claude.run(PNPM)
    proposal = claude.run("/errata:setup", [the_scan_command(claude), "1. Use pnpm. Save it?"])
    assert proposal.denied == []
    assert PNPM not in proposal.sent(0)
    assert PNPM in proposal.sent(1)
    assert not (claude.project / ".errata").exists()

    check = json.loads(re.search(r"(?s)```json\n(.+?)```", proposal.sent(0))[1])
    save = call_errata("add_rule", title="Use pnpm, never npm", when=["add a dependency"], checks=[check])
    picked = claude.run(
        "Save 1.",
        [save, call_errata("recall_corrections", task="add lodash as a dependency")],
        args=["--resume", proposal.session_id, "--allowedTools", save["name"]],
    )
    assert picked.denied == []
    assert "Use pnpm, never npm" in json.dumps(picked.requests[2]["messages"][-2:])

    later = claude.run("Go on.", [call("Bash", command="npm i --help")], args=["--allowedTools", "Bash"])
    assert later.denied == ["Bash"]
    assert (scan()["groups"], scan()["recorded"]) == ([], 1)


def test_setup_without_history_asks_for_one_mistake_and_allows_no_other_command(claude):
    scanning = the_scan_command(claude)
    adding = call("Bash", command=scanning["input"]["command"].removesuffix("scan") + "add Hello")
    conversation = claude.run("/errata:setup", [scanning, adding])
    assert "most tired of" in conversation.sent(0)
    assert "Found no new corrections" in conversation.sent(1)
    assert conversation.denied == ["Bash"]
    assert not (claude.project / ".errata").exists()
