import pytest
from mcp import MCPError

from tests.conftest import write
from tests.plugin.machine import CHECKOUT


def prompt(agent, name, **arguments):
    return agent.portal.call(agent.client.get_prompt, name, arguments).messages[0].content.text


def test_the_resource_is_the_briefing_as_the_files_are_now(agent, project):
    (resource,) = agent.portal.call(agent.client.list_resources).resources
    write(project / ".errata/rules/tone.md", "---\nalways: true\n---\nNo exclamation marks.")
    text = agent.portal.call(agent.client.read_resource, resource.uri).contents[0].text
    assert "[tone] No exclamation marks." in text
    assert text == agent.hook("SessionStart").context


def test_every_skill_is_a_prompt(agent):
    prompts = agent.portal.call(agent.client.list_prompts).prompts
    assert [each.name for each in prompts] == sorted(
        path.parent.name for path in CHECKOUT.glob("skills/*/*.md")
    )
    assert [len(each.arguments) for each in prompts] == [1, 0]


def test_a_prompt_is_the_skill_with_the_users_words_and_no_slash_command(agent):
    log, report = prompt(agent, "log", text=r"use \1 pnpm"), prompt(agent, "report")
    assert log.startswith("# Record a correction")
    assert r"if anything: use \1 pnpm" in log
    assert "$ARGUMENTS" not in prompt(agent, "log")
    assert "Errata's `log` prompt" in report
    assert "/errata:" not in log + report


def test_an_unknown_prompt_is_told_the_known_ones(agent):
    with pytest.raises(MCPError, match="log, report"):
        prompt(agent, "../log")
