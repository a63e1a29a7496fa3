import pytest


@pytest.mark.parametrize(
    ("tool", "arguments", "permission"),
    [
        ("recall_corrections", {"task": "x"}, "allow"),
        ("search", {}, "allow"),
        ("log", {"category": "environment", "lesson": "x"}, "allow"),
        ("log", {"category": "environment", "lesson": "x", "scope": "global"}, None),
        ("record_decision", {"task": "x", "decision": "edit"}, "allow"),
        ("add_rule", {"title": "x", "supersedes": [], "rule": "", "always": None}, "allow"),
        ("add_rule", {"rule": "x", "always": False}, "allow"),
        ("add_rule", {"rule": "x"}, None),
        ("add_rule", {"rule": "x", "always": None}, None),
        ("add_rule", {"title": "x", "always": "true"}, None),
        ("add_rule", {"title": "x", "scope": "Global"}, None),
        ("add_rule", {"title": "x", "supersedes": "r-1"}, None),
        ("prune_rules", {}, "allow"),
        ("prune_rules", {"dry_run": "false"}, None),
        ("report", {"save": False}, "allow"),
        ("report", {}, None),
        ("forget", {"id": "x"}, None),
        ("revise", {"id": "x", "status": "archived"}, None),
        ("resolve", {"ids": ["x"], "resolution": "x"}, None),
        ("unknown", {}, None),
    ],
)
def test_only_reads_and_plain_project_saves_are_approved(agent, tool, arguments, permission):
    answer = agent.before(f"mcp__plugin_errata_errata__{tool}", **arguments)
    assert (answer.permission, answer.notice) == (permission, "")


@pytest.mark.parametrize("tool", ["Bash", "mcp__other__search", "mcp__not_errata__search"])
def test_other_tools_are_never_approved(agent, tool):
    assert agent.before(tool) == {}


def test_context_is_approved_until_it_would_replace_text(agent):
    context = {"title": "Billing", "content": "Runs nightly"}
    assert agent.before("mcp__errata__set_project_context", **context).permission == "allow"
    agent.call("set_project_context", **context)
    assert agent.before("mcp__errata__set_project_context", **context).permission is None


def test_outside_a_project_a_save_reaches_everywhere_and_is_not_approved(open_memory, connect):
    assert connect(open_memory()).before("mcp__errata__add_rule", title="x") == {}
