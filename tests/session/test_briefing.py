import re

from errata import Record
from tests.conftest import write


def labels(context):
    return re.findall(r"(?m)^\[(.+?)\]", context)


def test_too_many_standing_rules_stay_under_the_cap_and_are_counted(agent, project):
    for number in range(300):
        title = f"Standing rule {number} ".ljust(100, "x")
        write(project / f".errata/rules/s{number}.md", f"---\nalways: true\n---\n{title}\n")
    answer = agent.prompt("apply the standing rule 7")
    left_out = 300 - len(labels(answer.context.partition("Left out")[0]))
    assert 9000 < len(answer.context) <= 9500
    assert f"Left out: {left_out} more standing rules" in answer.context
    assert f"no room for {left_out} standing rules" in answer.notice
    later = agent.prompt("rename the module")
    assert labels(later.context) and not set(labels(later.context)) & set(labels(answer.context))
    assert later.notice == ""


def test_other_records_fill_the_budget_with_the_repeated_one_first(agent, memory, project):
    for number in range(250):
        write(project / f".errata/rules/n{number}.md", f"Keep shelf {number} in alphabetical order")
    memory.save(Record("rule", "Keep shelf 77 in alphabetical order"))
    newest = memory.save(Record("context", "Zebra crossing", text="Painted yearly")).record
    context = agent.prompt("hello").context
    assert 3700 < len(context) <= 4000
    assert labels(context)[0] == "n77"
    assert f"Left out: {251 - len(labels(context))} more records" in context
    assert labels(agent.prompt("who paints the zebra crossing?").context) == [newest.id]


def test_a_rule_delivered_in_fifty_sessions_has_not_recurred(agent, memory):
    rule = memory.save(Record("rule", "No exclamation marks", always=True)).record
    for session in range(50):
        agent.prompt("hello", session_id=str(session))
    usage = memory.journal.usage()
    assert [usage.of(rule, type).count for type in ("briefed", "repeated", "watched")] == [50, 0, 1]


def test_a_long_standing_rule_added_later_comes_with_the_next_prompt(agent, project):
    agent.prompt("hello")
    write(project / ".errata/rules/long.md", f"---\nalways: true\n---\n# {'Be very careful. ' * 70}\n")
    assert labels(agent.prompt("rename the module").context) == ["long"]


def test_the_line_of_a_rule_under_many_headings_says_what_to_do(agent, memory):
    headings = "".join(f"The heading of level {level}, which is a long one: " for level in range(5))
    memory.save(Record("rule", f"{headings}create indexes concurrently"))
    assert "level 4, which is a long one: create indexes concurrently" in agent.prompt("hello").context
