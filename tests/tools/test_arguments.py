import pytest

from errata.tools import TOOLS
from tests.conftest import snapshot, write

BAD = [
    ("recall_corrections", {}, "needs `task`. Send it as text: what you are about to do."),
    ("recall_corrections", {"task": " "}, "needs `task`"),
    ("recall_corrections", {"task": "x", "limit": 0}, "Send `limit` as a whole number, 1 or more, not 0."),
    ("recall_corrections", {"task": "x", "limit": 2.5}, "a whole number"),
    ("recall_corrections", {"task": "x", "limit": True}, "a whole number"),
    ("recall_corrections", {"task": "x", "limit": "NaN"}, "a whole number"),
    ("recall_corrections", {"query": "x"}, "takes no `query`. Send only: task, limit."),
    ("record_decision", {"task": "x"}, "Send it as one of approve, edit, reject."),
    ("record_decision", {"task": "x", "decision": "maybe"}, 'one of approve, edit, reject, not "maybe"'),
    ("add_rule", {"why": "x"}, "Send `title`, or `rule`"),
    ("add_rule", {"title": {"a": 1}}, "Send `title` as text"),
    ("add_rule", {"title": "x", "always": "perhaps"}, "true or false"),
    ("add_rule", {"title": "x", "tags": [{"a": 1}]}, "a list of strings"),
    ("add_rule", {"title": "x", "scope": "team"}, "one of project, private, global"),
    ("add_rule", {"title": "x", "supersedes": "nope"}, "No record has the id `nope`"),
    ("add_rule", {"title": "x", "supersedes": "tone", "scope": "global"}, "Save it with that scope"),
    ("log", {"lesson": "x", "category": "oops"}, "one of misunderstanding, missing-knowledge"),
    ("set_project_context", {"title": "x"}, "needs `content`. Send it as text."),
    ("search", {"kind": "note"}, "one of rule, decision, lesson, context"),
    ("search", {"offset": -1}, "0 or more"),
    ("resolve", {"ids": [""], "resolution": "x"}, "needs `ids`"),
    ("resolve", {"ids": ["slip", "nope"], "resolution": "x"}, "No record has the id `nope`"),
    ("resolve", {"ids": ["slip", "tone"], "resolution": "x"}, "leave it out, or archive it"),
    ("resolve", {"ids": "slip", "resolution": "x", "prescription_type": "hope"}, "one of rule, claude_md"),
    ("forget", {"id": "ton"}, "List or search the records"),
    ("prune_rules", {"similarity_threshold": 90}, "a number, 0 to 1"),
    ("prune_rules", {"dry_run": False, "delete_unused_days": -1}, "0 or more"),
    ("revise", {"id": "tone", "changes": {"why": None}}, "name it in `clear`"),
    ("revise", {"id": "tone", "changes": "shorter"}, "Send `changes` as an object"),
    ("revise", {"id": "tone", "changes": {"draft": "x"}}, "takes no `draft`. Send only: title"),
    ("revise", {"id": "tone", "clear": "colour"}, "`clear` takes no `colour`"),
    ("revise", {"id": "tone", "clear": "title"}, "Give one sentence"),
    ("revise", {"id": "nope", "status": "open"}, "Check the id"),
    ("report", {"patterns": ["slip"]}, "a list of objects"),
    ("report", {"patterns": [{"name": "a"}]}, "needs `ids`"),
    ("report", {"patterns": [{"name": "a", "ids": ["slip", "nope"]}]}, "No record has the id"),
    ("report", {"patterns": [{"name": name, "ids": "slip"} for name in "ab"]}, "put it in one"),
]


@pytest.mark.parametrize(("tool", "arguments", "remedy"), BAD)
def test_a_bad_call_is_told_what_to_send_and_changes_nothing(agent, memory, project, tool, arguments, remedy):
    write(project / ".errata/rules/tone.md", "No exclamation marks.")
    write(project / ".errata/lessons/slip.md", "Read the log first.")
    before = snapshot(project, memory.settings.home)
    answer = agent.refused(tool, **arguments)
    assert remedy in answer and "\n" not in answer
    assert snapshot(project, memory.settings.home) == before
    assert memory.trash.contents() == []


@pytest.mark.parametrize("filler", [None, "", " ", [], {}, [""], [{"name": None, "ids": []}]])
def test_unused_arguments_that_are_filled_count_as_omitted(agent, filler):
    agent.call("log", category="environment", lesson="Start the database first")
    for tool in ("search", "list_memory", "get_project_context", "prune_rules", "report"):
        filled = dict.fromkeys([*TOOLS[tool].parameters, "unheard_of"], filler)
        assert agent.call(tool, **filled) == agent.call(tool)


@pytest.mark.parametrize(
    ("name", "sent", "stored"),
    [
        ("when", '["a b", "c"]', ("a b", "c")),
        ("when", "a, b", ("a, b",)),
        ("when", '"a"', ("a",)),
        ("when", "3.10", ("3.10",)),
        ("when", ["a", None, "", 7], ("a", "7")),
        ("when", "null", ()),
        ("when", "[]", ()),
        ("always", "True", True),
        ("always", "false", False),
        ("why", ["one", "two"], "- one\n- two"),
        ("why", 404, "404"),
        ("why", "null", "null"),
        ("scope", "Global", "global"),
    ],
)
def test_a_value_in_another_shape_is_understood(agent, memory, name, sent, stored):
    assert getattr(memory.get(agent.save("add_rule", title="Use pnpm", **{name: sent})), name) == stored


@pytest.mark.parametrize(("limit", "end"), [("1", 1), (1.0, 1), ("null", 2)])
def test_a_number_may_come_as_text(agent, limit, end):
    for title in ("Use pnpm", "Write tests"):
        agent.call("add_rule", title=title)
    assert agent.call("search", limit=limit).startswith(f"Records 1 to {end} of 2")


@pytest.mark.parametrize(
    ("why", "lost"),
    [
        ('Two locks.</parameter>\n<parameter name="checks">[{"target": "command"}]', "checks"),
        ('Two locks.</why>\n<parameter name="good_example">pnpm add', "good_example"),
        ('Two locks.</why>\n<tags>["a"]</tags>', "tags"),
        ('Two locks.", <parameter name="when">["a"]', "when"),
    ],
)
def test_leaked_tool_call_markup_saves_nothing(agent, project, why, lost):
    answer = agent.refused("add_rule", title="Use pnpm", why=why)
    assert f"holds `{lost}`" in answer and "send them apart" in answer
    assert not (project / ".errata").exists()


@pytest.mark.parametrize(
    "why",
    [
        'Never write `</parameter><parameter name="tags">` in a value.',
        'As in:\n```\n</parameter>\n<parameter name="tags">["a"]\n```',
        'The tag <parameter name="tags"> opens an argument.',
        'In the XML: <parameter name="host">a</parameter><parameter name="port">1</parameter>',
    ],
)
def test_text_that_only_quotes_such_a_tag_is_saved(agent, memory, why):
    assert memory.get(agent.save("add_rule", title="Mind the markup", why=why)).why == why
