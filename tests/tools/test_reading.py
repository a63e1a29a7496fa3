import datetime as dt
import re

import pytest

from tests.conftest import write


def ids(answer):
    return re.findall(r"(?m)^\[(.+?)\]", answer)


@pytest.fixture
def store(project, home):
    own, central = project / ".errata", home / ".errata"
    for day, (file, header, text) in enumerate(
        [
            (own / "rules/brief", "always: true", "Be brief"),
            (own / "rules/sql", "paths: [db/*.sql]", "Name each constraint"),
            (own / "rules/hooks", "tech_stack: [React]", "Prefer function components"),
            (own / "rules/old", "status: archived", "Deploy by hand"),
            (own / "lessons/vpn", "category: environment", "Join the VPN before a deploy"),
            (own / "decisions/note", "decision: reject", "Announce a deploy"),
            (own / "context/ship", "category: deployment", "# Deploy\nFrom main"),
            (own / "context/pay", "category: service", "# Billing\nRuns nightly"),
            (central / "rules/friday", "", "Never deploy on Friday"),
            (central / "rules/theirs", "project: acme/blog", "Deploy the blog with rsync"),
            (central / "context/host", "project: acme/blog", "# Hosting\nOne server"),
        ],
        start=1,
    ):
        write(file.with_suffix(".md"), f"---\ndate: 2025-01-{day:02}\n{header}\n---\n{text}\n")


@pytest.mark.parametrize(
    ("tool", "arguments", "found"),
    [
        ("recall_corrections", {"task": "deploy"}, "brief friday note ship vpn"),
        ("recall_corrections", {"task": 'fix src/a-b.ts "x" (NOT y)*'}, "brief"),
        ("find_rules", {"query": "deploy"}, "friday ship"),
        ("find_rules", {"query": "deploy", "project_name": "blog"}, "friday ship theirs"),
        ("find_rules", {"query": "zebra"}, ""),
        ("find_rules", {"query": "zebra", "current_file": "db/new.sql"}, "sql"),
        ("get_project_context", {"project_name": "blog"}, "host pay ship"),
        ("get_project_context", {"query": "billing"}, "pay"),
        ("get_project_context", {"category": "Deployment"}, "ship"),
        ("get_project_context", {"query": "billing", "category": "deployment"}, ""),
    ],
)
def test_recalling_finds_the_open_records_that_apply(agent, store, tool, arguments, found):
    assert sorted(ids(agent.call(tool, **arguments))) == found.split()


@pytest.mark.parametrize(
    ("tool", "arguments", "listed"),
    [
        ("get_project_context", {}, "pay ship"),
        ("get_project_context", {"limit": 1}, "pay"),
        ("list_memory", {"recent": 2}, "brief friday pay"),
        ("list_memory", {"recent": 0}, "brief"),
        ("search", {"keyword": "DEPLOY"}, "friday ship note vpn old"),
        ("search", {"keyword": "deploy vpn"}, "vpn"),
        ("search", {"kind": "decisions"}, "note"),
        ("search", {"category": "환경 문제"}, "vpn"),
        ("search", {"project": "blog"}, "host theirs"),
        ("search", {"status": "archived"}, "old"),
        ("search", {"limit": 2, "offset": 1}, "pay ship"),
        ("search", {"id": "[old]"}, "old"),
    ],
)
def test_listing_filters_and_puts_the_newest_first(agent, store, tool, arguments, listed):
    assert ids(agent.call(tool, **arguments)) == listed.split()


def test_limit_counts_the_closest_records_and_standing_rules_come_besides(agent, store):
    standing, *closest = ids(agent.call("recall_corrections", task="join the VPN to deploy", limit=1))
    assert (standing, closest) == ("brief", ["vpn"])
    assert ids(agent.call("find_rules", query="deploy on Friday", limit=1)) == ["friday"]


@pytest.mark.parametrize("stack", ["go", "rust"])
def test_the_stack_lifts_its_rules(agent, stack):
    saved = {n: agent.save("add_rule", title=f"Wrap errors in {n}", tech_stack=n) for n in ("go", "rust")}
    assert ids(agent.call("find_rules", query="wrap errors", tech_stack=stack.upper()))[0] == saved[stack]


def test_search_says_how_to_get_the_next_page(agent, store):
    assert agent.call("search", limit=4).endswith("send offset=4.")
    assert agent.call("search", offset=50) == "There are only 9; lower `offset`."


def test_three_hundred_standing_rules_stay_under_the_cap_and_the_matching_one_comes(agent, project):
    for number in range(300):
        text = f"Rule w{number} ".ljust(100, "x")
        write(project / f".errata/rules/r{number}.md", f"---\nalways: true\n---\n{text}")
    answer = agent.call("recall_corrections", task="w299")
    assert len(answer) <= 9500 and ids(answer)[0] == "r299"
    assert f"Left out: {300 - len(ids(answer))} more standing rules." in answer


def test_a_hand_edit_shows_in_the_next_answer(agent, store, project):
    assert ids(agent.call("find_rules", query="constraint")) == ["sql"]
    write(project / ".errata/rules/sql.md", "提交之前必须运行测试")
    assert agent.call("find_rules", query="constraint") == "No rule matches."
    assert ids(agent.call("find_rules", query="运行测试")) == ["sql"]


def test_list_memory_counts_and_names_files_that_need_attention(agent, store, project):
    write(project / ".errata/rules/future.md", "---\nformat: 9\n---\nLater")
    answer = agent.call("list_memory")
    assert answer.startswith(
        "Open records: rules 4, decisions 1, lessons 1, context 2. Resolved or archived: 1."
    )
    assert "Files that need attention:\n.errata/rules/future.md:" in answer


def test_stats_count_records_and_deliveries(agent):
    id = agent.save("log", category="environment", lesson="Join the VPN")
    agent.call("add_rule", rule="Be brief", scope="global")
    agent.call("recall_corrections", task="join the VPN")
    lines = agent.call("stats").splitlines()
    assert {
        "2 records.",
        "By kind: rule 1, decision 0, lesson 1, context 0.",
        "By category: environment 1.",
        "By project: (global) 1, shop 1.",
        f"By month: {dt.date.today():%Y-%m} 2.",
        "On this machine: briefed 1, delivered 1.",
        f"[{id}] Join the VPN (delivered 1)",
    } <= set(lines)


def test_a_record_shows_its_links_both_ways_and_its_neighbours_apart(agent, project):
    write(project / ".errata/rules/a.md", "# Start postgres before integration tests\nSee [[b]].")
    write(project / ".errata/rules/b.md", "# Be brief")
    write(project / ".errata/rules/c.md", "---\nrelated: a\n---\n# Use tabs")
    write(project / ".errata/rules/d.md", "# Start postgres before the integration tests, always")
    relations = [line.partition("]")[0] for line in agent.call("search", id="a").splitlines()[3:6]]
    assert relations == ["related: [b", "linked from: [c", "similar, not linked: [d"]


def test_a_long_record_is_cut_and_its_file_named(agent, project):
    write(project / ".errata/context/big.md", "# Big\n" + "word " * 168_000)
    answer = agent.call("search", id="big")
    assert len(answer) < 21_000 and answer.endswith("The rest is in .errata/context/big.md.)")
