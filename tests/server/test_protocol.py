import json

import pytest

from errata.tools import TOOLS
from tests.conftest import snapshot

READS = {
    "recall_corrections": {"task": "use pnpm"},
    "find_rules": {"query": "use pnpm"},
    "get_project_context": {},
    "list_memory": {},
    "search": {"keyword": "pnpm"},
    "stats": {},
}
ARGUMENTS = {
    "recall_corrections": "task* limit",
    "find_rules": "query* current_file tech_stack project_name limit",
    "record_decision": "task* decision* draft corrected_text reason when tags scope",
    "add_rule": "rule title description what_was_wrong what_is_right why good_example bad_example file_paths"
    " tech_stack project_name always checks supersedes when tags scope",
    "log": "category* lesson* what_happened user_wanted solution_candidates pattern project"
    " lesson_anonymized language when tags scope",
    "set_project_context": "title* content* project_name category related_services when tags scope",
    "get_project_context": "project_name query category limit",
    "list_memory": "recent",
    "search": "keyword id kind category project status limit offset",
    "stats": "",
    "resolve": "ids* resolution* prescription_type",
    "forget": "id*",
    "prune_rules": "dry_run delete_unused_days similarity_threshold",
    "revise": "id* status changes clear",
    "report": "patterns save",
}


@pytest.fixture
def visible(agent):
    return {tool.name: tool for tool in agent.tools() if tool.name != "hook"}


def keys(schema):
    """The schema's own keywords, at every depth; an argument may well be called `title`."""
    inner = [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]
    return set(schema).union(*map(keys, inner))


def test_the_definitions_that_the_model_sees_stay_within_their_budget(visible):
    dumped = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in visible.values()]
    assert len(json.dumps(dumped, separators=(",", ":"))) <= 12_000


def test_the_tools_and_their_arguments_are_those_of_the_contract(visible):
    def names(schema):
        return " ".join(name + "*" * (name in schema.get("required", ())) for name in schema["properties"])

    assert {name: names(tool.input_schema) for name, tool in visible.items()} == ARGUMENTS


def test_schemas_hold_no_generated_noise(visible):
    used = set().union(*(keys(tool.input_schema) for tool in visible.values()))
    assert used == {"type", "properties", "required", "description", "enum", "items"}


def test_descriptions_say_when_to_call_and_saving_tools_ask_for_placeholders(visible):
    assert all(tool.description.startswith("Call ") for tool in visible.values())
    asking = {name for name, tool in visible.items() if "placeholders" in tool.description}
    assert asking == {"record_decision", "add_rule", "log", "set_project_context"}


def test_four_tools_are_always_loaded_and_the_hook_is_hidden(agent):
    loaded = {"anthropic/alwaysLoad": True}
    assert {tool.name: tool.meta for tool in agent.tools() if tool.meta} == {
        **dict.fromkeys(("recall_corrections", "record_decision", "add_rule", "log"), loaded),
        "hook": {"ui": {"visibility": ["app"]}},
    }


def test_annotations_tell_reading_adding_and_changing_apart(visible):
    hints = {name: tool.annotations for name, tool in visible.items()}
    assert {name for name in hints if hints[name].read_only_hint} == set(READS)
    adding = {name for name in hints if hints[name].destructive_hint is False}
    assert adding == {"record_decision", "add_rule", "log"}


@pytest.mark.parametrize("tool", READS)
def test_a_read_only_tool_makes_no_folder_and_changes_no_record(agent, project, home, tool):
    agent.call(tool, **READS[tool])
    assert not (project / ".errata").exists() and not (home / ".errata").exists()
    agent.call("add_rule", rule="Use pnpm")
    before = snapshot(project)
    agent.call(tool, **READS[tool])
    assert snapshot(project) == before


def test_an_unknown_tool_is_answered_with_the_known_ones(agent):
    assert agent.refused("remember") == f"There is no such tool. Call one of: {', '.join(TOOLS)}."


def test_a_warning_is_told_once(agent, memory):
    memory.warnings.append("The index was rebuilt.")
    assert agent.call("search") == "No record matches.\nErrata: The index was rebuilt."
    assert agent.call("search") == "No record matches."
