import datetime as dt
import html
import re

import pytest
from markdown_it import MarkdownIt

from tests.conftest import snapshot, write

TODAY = dt.date.today()
VPN = "Join the VPN before you deploy to staging"


@pytest.fixture
def patterns(errata):
    def listed(*keys):
        found = errata("report", "--no-save", "--json").json["patterns"]
        for pattern in found:
            pattern["ids"] = " ".join(sorted(record["id"] for record in pattern["records"]))
        return [tuple(pattern[key] for key in keys) for pattern in found]

    return listed


@pytest.fixture
def page(agent, project):
    def saved(**arguments):
        agent.call("report", **arguments)
        return (project / f".errata/reports/{TODAY}-report.md").read_text(encoding="utf-8")

    return saved


def fixed(prescription="rule", on="2025-02-01", resolution="Wrote it down"):
    fix = {"resolved": on, "prescription": prescription, "resolution": resolution}
    return {"date": "2025-01-01", "status": "resolved", **fix}


def test_approvals_and_rules_are_nothing_to_report(agent, project):
    agent.call("record_decision", task="Greet", decision="approve")
    agent.call("add_rule", rule="Be brief")
    answer = agent.call("report")
    assert answer.startswith("Nothing to report") and "scan --digest" in answer
    assert not (project / ".errata/reports").exists()


def test_without_save_no_byte_changes(agent, memory, project):
    agent.call("log", category="environment", lesson=VPN)
    before = snapshot(project, memory.settings.state)
    assert VPN in agent.call("report", save=False)
    assert snapshot(project, memory.settings.state) == before


def test_the_page_opens_with_what_failed_and_then_with_what_came_back_most(page, lesson, project):
    lesson("fix", VPN, pattern="vpn", **fixed())
    lesson("back", "# Connect first\n## What happened\nIt timed out.", pattern="VPN")
    lesson("one", "Sort imports")
    for id, text, name in [
        ("a", "Mind units", "units"),
        ("b", "Count in cents", "units"),
        ("c", "Seed", "db"),
    ]:
        lesson(id, text, pattern=name, date=f"2025-03-0{ord(id) - 96}")
    write(project / ".errata/reports/2025-02-15-report.md", "# Errata report")
    write(project / ".errata/rules/freeze.md", "---\nexpires: 2025-01-31\n---\n# No deploys in January")
    lesson("held", "Pin the image", **fixed("script", "2025-02-20", "Wrote pin.sh"))
    regrouped = {
        "name": "units",
        "ids": ["a", "b"],
        "cause": "Nothing says which unit a field has.",
        "prescription_type": "skill",
        "prescription": "List them.",
    }
    assert page(patterns=regrouped).rpartition("\n<!--")[0] == (
        f"""# Errata report, {TODAY}

**Since the report of 2025-02-15**

- New corrections: 5.
- Back after its fix: vpn.
- Happened again: VPN (+1); units (+2).
- Fixed: Pin the image.

Problems that are back after a fix: 1. Other confirmed patterns: 1. Declined: 0.

Fixes that held: 1. To confirm: 0. Failed: 1.

## Prescriptions that failed

### VPN

Times seen: 2, of which 1 since the fix.

**Tried:** Wrote it down (rule, 2025-02-01, [fix](../lessons/fix.md))

**Prescription:** a check that blocks it.

- 2025-03-01 [back](../lessons/back.md): Connect first
  - What happened: It timed out.

## Patterns, the most frequent first

### units

Times seen: 2.

**Cause:** Nothing says which unit a field has.

**Prescription:** a skill with the steps. List them.

- 2025-03-02 [b](../lessons/b.md): Count in cents
- 2025-03-01 [a](../lessons/a.md): Mind units

## Seen once

- 2025-03-03 [c](../lessons/c.md): Seed
- 2025-03-01 [one](../lessons/one.md): Sort imports

## Fixed, and not back since

- Pin the image: Wrote pin.sh (script, 2025-02-20, [held](../lessons/held.md))

## Expired

- 2025-01-31 No deploys in January ([freeze](../rules/freeze.md))
"""
    )


@pytest.mark.parametrize(
    ("tried", "next_fix"),
    [
        ("", "rule"),
        ("rule", "check"),
        ("claude_md", "check"),
        ("review", "check"),
        ("other", "check"),
        ("rule check", "skill"),
        ("skill", "script"),
        ("library rule", "mcp"),
        ("mcp", "other"),
    ],
)
def test_the_prescription_is_the_next_rung_above_those_that_failed(patterns, lesson, tried, next_fix):
    for kind in tried.split():
        lesson(kind, f"Once {kind}", pattern="vpn", **fixed(kind))
    lesson("back", VPN, pattern="vpn")
    assert patterns("prescription_type") == [(next_fix,)]


def test_a_missing_fact_starts_in_claude_md(patterns, lesson):
    lesson("a", VPN, category="missing-knowledge")
    assert patterns("prescription_type") == [("claude_md",)]


def test_a_repeated_text_joins_its_pattern_and_its_whole_history(patterns, lesson):
    lesson("first", VPN, pattern="vpn", **fixed("rule"))
    lesson("second", "Connect first", pattern="vpn", **fixed("check"))
    lesson("again", VPN)
    lesson("named", "Open the tunnel", pattern="vpn")
    assert patterns("name", "count", "since_fix", "prescription_type") == [("vpn", 4, 2, "skill")]


def test_a_record_from_before_the_fix_is_no_relapse(patterns, lesson):
    lesson("fix", VPN, **fixed(on="2025-04-01"))
    lesson("earlier", VPN)
    assert patterns("failed") == [([],)]


def test_within_one_day_only_what_is_logged_after_the_fix_is_back(agent):
    first, _ = (agent.save("log", category="environment", lesson=VPN) for _ in range(2))
    agent.call("resolve", ids=first, resolution="A line in the README", prescription_type="rule")
    assert "failed" not in agent.call("report", save=False)
    warning = agent.call("log", category="environment", lesson=VPN).splitlines()[1]
    assert "its fix failed" in warning and warning.endswith("A line in the README")
    answer = agent.call("report", save=False)
    assert "Prescriptions that failed:\n- Unnamed, 3 times, 1 since the fix. Prescription: check\n" in answer


def test_a_neighbour_is_only_possibly_back_until_the_agent_confirms_it(agent, lesson):
    lesson("fix", VPN, **fixed())
    answer = agent.call("log", category="environment", lesson=f"{VPN} servers")
    id = answer[1:9]
    assert "Possibly back: [fix]" in answer and "Warning" not in answer
    assert f'report(patterns=[{{"name": NAME, "ids": ["{id}", ITS_ID]}}]' in answer
    answer = agent.call("report", save=False)
    assert "Possibly back after: [fix]" in answer and "Fixes: 1 to confirm." in answer
    answer = agent.call("report", patterns=[{"name": "vpn", "ids": [id, "fix"], "prescription_type": "rule"}])
    assert "Prescriptions that failed:\n- vpn" in answer and "Possibly" not in answer
    assert "already failed here" in answer


def test_what_a_regrouping_left_out_is_seen_once_until_a_newer_record_resembles_it(agent, patterns, lesson):
    for id, text in {"a": VPN, "b": f"{VPN} servers", "c": "Mind units", "d": "Count in cents"}.items():
        lesson(id, text)
    assert patterns("stage", "ids") == [("guessed", "a b"), ("once", "d"), ("once", "c")]
    assert "Regroup by cause" in agent.call("report", save=False)
    agent.call("report", patterns='[{"name": "money", "ids": ["c", "d"]}]', save=False)
    assert patterns("stage", "ids") == [("confirmed", "c d"), ("once", "a"), ("once", "b")]
    assert "Regroup by cause" not in agent.call("report", save=False)
    lesson("e", f"{VPN} hosts", date=TODAY + dt.timedelta(1))
    assert patterns("stage", "ids") == [("confirmed", "c d"), ("guessed", "a b e")]


def test_a_link_makes_no_pattern_and_no_relapse_in_a_clone(agent, errata, in_a_clone):
    ids = [agent.save("log", category="environment", lesson=f"{VPN} {end}") for end in ("db", "web", "api")]
    agent.call("report", patterns={"name": "vpn", "ids": ids[:2]})
    agent.call("resolve", ids=ids[:2], resolution="deploy.sh opens the tunnel")
    for run in (errata, in_a_clone):
        report = run("report", "--no-save", "--json").json
        assert [(each["stage"], each["possibly_failed"]) for each in report["patterns"]] == [("once", [])]
        assert report["fixes"] == {"held": 1, "to_confirm": 0, "failed": 0}


def test_a_relapse_of_the_same_day_is_one_in_a_clone_too(agent, errata, in_a_clone):
    ids = [agent.save("log", category="environment", lesson=text, pattern="vpn") for text in ("Up", "Down")]
    agent.call("report", patterns={"name": "vpn", "ids": ids, "prescription_type": "skill"})
    agent.call("resolve", ids=ids, resolution="Wrote a skill")
    agent.call("log", category="environment", lesson="Sideways", pattern="vpn")
    for run in (errata, in_a_clone):
        assert "- vpn, 3 times, 1 since the fix. Prescription: script\n" in run("report", "--no-save").out


@pytest.mark.parametrize(
    ("then", "held"),
    [
        ({"tool": "resolve", "resolution": "A check"}, 1),
        ({"tool": "resolve", "resolution": "A rule"}, 1),
        ({"tool": "revise", "status": "archived"}, 0),
    ],
)
def test_a_fix_stays_failed_whatever_becomes_of_its_relapse(agent, errata, then, held):
    agent.call("resolve", ids=agent.save("log", category="environment", lesson=VPN), resolution="A rule")
    relapse = agent.save("log", category="environment", lesson=VPN)
    tool, *arguments = then.items()
    agent.call(tool[1], **dict(arguments), **{"ids" if tool[1] == "resolve" else "id": relapse})
    assert errata("stats", "--json").json["fixes"] == {"held": held, "to_confirm": 0, "failed": 1}


def test_one_fix_for_three_lessons_counts_once(errata, lesson):
    for id in ("a", "b", "c"):
        lesson(id, f"Lesson {id}", **fixed())
    assert "Fixes: 1 held." in errata("stats").out
    lesson("back", "Lesson b")
    assert "Fixes: 1 failed." in errata("stats").out


def test_a_lesson_that_became_a_rule_keeps_its_history(agent, patterns):
    old = agent.save("log", category="environment", lesson=VPN)
    agent.call("add_rule", title="Connect first", supersedes=old)
    assert patterns() == []
    agent.call("log", category="environment", lesson=VPN)
    assert patterns("count", "prescription_type") == [(2, "check")]


def test_each_repeat_of_a_rejection_counts(agent):
    for _ in range(3):
        agent.call("record_decision", task="Offer gift wrap", decision="reject")
    assert "as only this machine saw:\n- Unnamed, 3 times" in agent.call("report")


@pytest.mark.parametrize(
    ("texts", "title"),
    [
        (["배포 전에 VPN 연결", "pnpm install 명령을 사용", "Sort imports"], "# Errata 보고서"),
        (["배포 전에 VPN 연결", "Sort imports"], "# Errata report"),
        (["Label the save button 저장 on every form"], "# Errata report"),
    ],
)
def test_the_page_is_in_korean_when_most_of_its_records_are(page, lesson, texts, title):
    for number, text in enumerate(texts):
        lesson(f"n{number}", text)
    assert page().startswith(title)


@pytest.mark.parametrize(
    ("change", "suffix"),
    [
        (lambda data: data, ""),
        (lambda data: data.replace(b"\n", b"\r\n"), ""),
        (lambda data: data + b"Mine\n", "-2"),
        (lambda data: data.replace(b"once", b"twice", 1), "-2"),
        (lambda data: b"\xff", "-2"),
    ],
)
def test_only_a_report_that_nobody_changed_is_overwritten(agent, page, project, lesson, change, suffix):
    lesson("a", VPN)
    edited = change(page().encode())
    first = write(project / f".errata/reports/{TODAY}-report.md", edited)
    lesson("b", "Sort imports")
    assert f"Saved: .errata/reports/{TODAY}-report{suffix}.md" in agent.call("report")
    assert (first.read_bytes() == edited) == bool(suffix)


def test_central_records_are_only_counted(agent, page, home, lesson):
    central = home / ".errata"
    lesson("private-fix", VPN, central, pattern="private name", **fixed(resolution="private fix"))
    lesson("private-one", "A private habit", central)
    lesson("ours", VPN)
    text = page()
    assert "private" not in text
    assert "not quoted here: 1." in text
    answer = agent.call("report")
    assert "A private habit" in answer and "private fix" in answer


def test_projects_that_share_the_central_folder_keep_their_own_reports(open_memory, connect, home):
    for name in ("shop", "blog"):
        agent = connect(open_memory(project=name))
        agent.call("log", category="environment", lesson=f"Start the {name}")
        agent.call("report")
    pages = snapshot(home / ".errata/reports").values()
    assert sorted(re.findall(rb"Start the (\w+)", data) for data in pages) == [[b"blog"], [b"shop"]]


@pytest.mark.parametrize(
    "text",
    [
        "<img src=x> Array<User> <!-- errata",
        "![a](b) [c](d) a | b",
        "__init__.py and _x_ and *y* ~~z~~ snake_case",
        "&lt; C:\\dir\\ `a|b` C #",
    ],
)
def test_text_stays_text(agent, page, text):
    id = agent.save("log", category="environment", lesson=text, what_happened=text)
    saved = page(patterns={"name": text, "ids": id, "prescription": text, "cause": text})
    rendered = MarkdownIt().enable(["table", "strikethrough"]).render(saved)
    # The heading, the cause, the prescription, the lesson and its story.
    assert rendered.count(html.escape(text.replace("`", "'"), quote=False)) == 5


def test_a_secret_in_a_hand_written_record_does_not_reach_the_page(page, lesson):
    lesson("a", "Use postgres://app:hunter2x@db/x")
    assert "hunter2x" not in page()


def test_a_fix_that_has_failed_is_not_also_possibly_back(agent, page, lesson):
    lesson("same", VPN, **fixed())
    lesson("near", f"{VPN} servers", **fixed())
    answer = agent.call("log", category="environment", lesson=VPN)
    assert "its fix failed" in answer and "Possibly" not in answer
    assert page().count("Wrote it down") == 1


def test_the_prompt_for_other_clients_names_a_program_that_they_have(agent, memory):
    prompt = agent.portal.call(agent.client.get_prompt, "report", {}).messages[0].content.text
    assert f"\n{memory.settings.command} scan --digest --new\n" in prompt
