import datetime as dt
import html
import re

import pytest
from markdown_it import MarkdownIt

from errata.report import patterns
from tests.conftest import snapshot, write

TODAY = dt.date.today()
VPN = "Join the VPN before you deploy to staging"


@pytest.fixture
def lesson(project):
    def write_one(id, text, folder=project / ".errata", **header):
        keys = "".join(f"{key}: {value}\n" for key, value in ({"date": "2025-03-01"} | header).items())
        write(folder / f"lessons/{id}.md", f"---\n{keys}---\n{text}\n")

    return write_one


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
    assert agent.call("report").startswith("Nothing to report")
    assert not (project / ".errata/reports").exists()


def test_without_save_no_byte_changes(agent, memory, project):
    agent.call("log", category="environment", lesson=VPN)
    before = snapshot(project, memory.settings.state)
    assert VPN in agent.call("report", save=False)
    assert snapshot(project, memory.settings.state) == before


def test_the_page_opens_with_what_failed_and_then_goes_by_impact_per_cost(page, lesson):
    lesson("fix", VPN, pattern="vpn", **fixed())
    lesson("back", "# Connect first\n## What happened\nIt timed out.", pattern="VPN")
    lesson("one", "Sort imports")
    for id, text, name in [
        ("a", "Mind units", "units"),
        ("b", "Count in cents", "units"),
        ("c", "Seed", "db"),
    ]:
        lesson(id, text, pattern=name, date=f"2025-03-0{ord(id) - 96}")
    regrouped = {
        "name": "units",
        "ids": ["a", "b"],
        "prescription_type": "skill",
        "prescription": "List them.",
    }
    assert page(patterns=regrouped).rpartition("\n<!--")[0] == (
        f"""# Errata report, {TODAY}

Open lessons, edits and rejections: 5. Recurring problems: 2. Failed fixes: 1.

## Prescriptions that failed

### VPN

**Tried:** Wrote it down (rule, 2025-02-01, [fix](../lessons/fix.md))

**Prescription:** a check that blocks it.

Times seen, besides those resolved: 1.

- 2025-03-01 [back](../lessons/back.md): Connect first
  - What happened: It timed out.

## Patterns, by impact per cost

| Pattern | Times | Prescription |
|---|--:|---|
| db | 1 | a standing rule |
| units | 2 | a skill with the steps |

### db

**Prescription:** a standing rule.

Times seen: 1.

- 2025-03-03 [c](../lessons/c.md): Seed

### units

**Prescription:** a skill with the steps. List them.

Times seen: 2.

- 2025-03-02 [b](../lessons/b.md): Count in cents
- 2025-03-01 [a](../lessons/a.md): Mind units

## Seen once

- 2025-03-01 [one](../lessons/one.md): Sort imports
"""
    )


@pytest.mark.parametrize(
    ("tried", "next_fix"),
    [
        ("", "rule"),
        ("rule", "check"),
        ("claude_md", "check"),
        ("other", "check"),
        ("rule check", "skill"),
        ("skill", "script"),
        ("library rule", "mcp"),
        ("mcp", "other"),
    ],
)
def test_the_prescription_is_the_next_rung_above_those_that_failed(memory, lesson, tried, next_fix):
    for kind in tried.split():
        lesson(kind, f"Once {kind}", pattern="vpn", **fixed(kind))
    lesson("back", VPN, pattern="vpn")
    assert [pattern.prescription_type for pattern in patterns.find(memory)] == [next_fix]


def test_a_missing_fact_starts_in_claude_md(memory, lesson):
    lesson("a", VPN, category="missing-knowledge")
    assert patterns.find(memory)[0].prescription_type == "claude_md"


def test_a_repeated_text_joins_its_pattern_and_its_whole_history(memory, lesson):
    lesson("first", VPN, pattern="vpn", **fixed("rule"))
    lesson("second", "Connect first", pattern="vpn", **fixed("check"))
    lesson("again", VPN)
    lesson("named", "Open the tunnel", pattern="vpn")
    (pattern,) = patterns.find(memory)
    assert (pattern.name, pattern.count, pattern.prescription_type) == ("vpn", 2, "skill")


def test_a_record_from_before_the_fix_is_no_relapse(memory, lesson):
    lesson("fix", VPN, **fixed(on="2025-04-01"))
    lesson("earlier", VPN)
    assert patterns.find(memory)[0].failed == ()


def test_within_one_day_only_what_is_logged_after_the_fix_is_back(agent):
    first, _ = (agent.save("log", category="environment", lesson=VPN) for _ in range(2))
    agent.call("resolve", ids=first, resolution="A line in the README", prescription_type="rule")
    assert "failed" not in agent.call("report", save=False)
    warning = agent.call("log", category="environment", lesson=VPN).splitlines()[1]
    assert "its fix failed" in warning and warning.endswith("A line in the README")
    answer = agent.call("report", save=False)
    assert answer.startswith("Prescriptions that failed:\n- Unnamed, 2 times. Prescription: check\n")


def test_a_neighbour_is_only_possibly_back_until_the_agent_confirms_it(agent, lesson):
    lesson("fix", VPN, **fixed())
    answer = agent.call("log", category="environment", lesson=f"{VPN} servers")
    id = answer[1:9]
    assert "Possibly back: [fix]" in answer and "Warning" not in answer
    assert f'report(patterns=[{{"name": NAME, "ids": ["{id}", ITS_ID]}}]' in answer
    answer = agent.call("report", save=False)
    assert "Possibly back after: [fix]" in answer and "that failed" not in answer
    answer = agent.call("report", patterns=[{"name": "vpn", "ids": [id, "fix"], "prescription_type": "rule"}])
    assert answer.startswith("Prescriptions that failed:\n- vpn") and "Possibly" not in answer
    assert "already failed here" in answer


def test_regrouping_overrules_a_proposal_and_is_remembered(agent, memory, lesson):
    for id, text in {"a": VPN, "b": f"{VPN} servers", "c": "Open the tunnel"}.items():
        lesson(id, text)

    def groups():
        return {(p.name, *sorted(record.id for record in p.records)) for p in patterns.find(memory)}

    assert groups() == {("", "a", "b"), ("", "c")}
    agent.call("report", patterns='[{"name": "network", "ids": ["a", "c"]}]', save=False)
    assert groups() == {("network", "a", "c"), ("", "b")}


def test_each_repeat_of_a_rejection_counts(agent):
    for _ in range(3):
        agent.call("record_decision", task="Offer gift wrap", decision="reject")
    assert "Proposed, 3 times" in agent.call("report")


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


def test_central_records_are_only_counted_but_their_failed_fix_is_told(agent, page, home, lesson):
    central = home / ".errata"
    lesson("private-fix", VPN, central, pattern="private name", **fixed(resolution="private fix"))
    lesson("private-one", "A private habit", central)
    lesson("ours", VPN)
    text = page()
    assert "private" not in text
    assert "**Tried:** a fix in a central record" in text and "not quoted here: 1." in text
    assert "A private habit" in agent.call("report")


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
    saved = page(patterns={"name": text, "ids": id, "prescription": text})
    rendered = MarkdownIt().enable(["table", "strikethrough"]).render(saved)
    # The table, the heading, the prescription, the lesson and its story.
    assert rendered.count(html.escape(text, quote=False)) == 5


def test_a_secret_in_a_hand_written_record_does_not_reach_the_page(page, lesson):
    lesson("a", "Use postgres://app:hunter2x@db/x")
    assert "hunter2x" not in page()


def test_a_fix_that_has_failed_is_not_also_possibly_back(agent, page, lesson):
    lesson("same", VPN, **fixed())
    lesson("near", f"{VPN} servers", **fixed())
    answer = agent.call("log", category="environment", lesson=VPN)
    assert "its fix failed" in answer and "Possibly" not in answer
    assert page().count("Wrote it down") == 1
