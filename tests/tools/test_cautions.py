"""What is said when a save or a file will not do what its author expects."""

import pytest

from tests.conftest import write

CHECK = {"target": "command", "forbid": "^npm ", "catches": ["npm i"], "allows": ["pnpm i"]}


@pytest.mark.parametrize(
    ("ignored", "is_told"), [(".errata/", True), ("*.md\n!.errata/**", False), ("", False)]
)
def test_a_save_that_git_ignores_says_so(agent, errata, project, ignored, is_told):
    write(project / ".gitignore", ignored)
    said = [agent.call("add_rule", title="Use pnpm"), errata("add", "Be brief").out, errata("doctor").out]
    assert ["git ignores these records (.gitignore:1)" in text for text in said] == [is_told] * len(said)


def test_a_rule_that_is_over_already_says_so(agent):
    assert "counts as archived" in agent.call("add_rule", title="Freeze deploys", expires="2001-01-01")


def test_beside_a_twin_without_a_check_the_new_rule_is_the_one_to_keep(agent):
    agent.save("add_rule", title="Install packages with pnpm and never with npm")
    answer = agent.call("add_rule", title="Install packages with pnpm, never npm", checks=[CHECK])
    assert "keep the new one, which has the check" in answer and "forget(" not in answer


def test_a_lesson_that_is_given_a_check_becomes_a_rule_with_its_history(agent, memory):
    story = {"what_happened": "Ran npm i.", "pattern": "wrong installer", "when": ["add a package"]}
    lesson = agent.save("log", category="environment", lesson="Use pnpm", **story)
    assert f'supersedes=["{lesson}"]' in agent.refused("revise", id=lesson, changes={"checks": [CHECK]})
    rule = memory.get(agent.save("add_rule", title="Use pnpm", checks=[CHECK], supersedes=[lesson]))
    assert (rule.pattern, rule.when, rule.what_was_wrong) == (
        "wrong installer",
        ("add a package",),
        "Ran npm i.",
    )
    assert memory.get(lesson).status == "archived"


def test_a_subsection_that_goes_with_its_section_is_named(agent, project):
    write(project / ".errata/rules/a.md", "# Use pnpm\n## Why\nSpeed.\n### Exceptions\nCI.")
    assert '`why` also held "Exceptions"' in agent.call("revise", id="a", changes={"why": "One lock file."})


def test_forgetting_a_record_names_the_one_that_applies_again(agent, errata, project):
    for name in "ab":
        write(project / f".errata/rules/{name}.md", "# Use npm")
        write(project / f".errata/rules/{name}2.md", f"---\nsupersedes: {name}\n---\n# Use pnpm")
    assert agent.call("forget", id="a2").endswith("applies again: [a] Use npm")
    assert errata("forget", "b2").out.endswith("applies again: [b] Use npm\n")


def test_doctor_tries_the_examples_that_a_person_typed(errata, project):
    check = "checks:\n  - target: command\n    forbid: ^nmp\n    catches: npm i"
    write(project / ".errata/rules/a.md", f"---\n{check}\n---\n# Use pnpm")
    ran = errata("doctor")
    assert ran.code == 1 and ".errata/rules/a.md: its `catches` example `npm i` fails" in ran.out


def test_an_import_says_so_if_git_ignores_its_records(errata, project):
    write(project / ".gitignore", ".errata/")
    assert "git ignores these records" in errata("import", write(project / "CLAUDE.md", "- Use tabs")).out


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("add_rule", {"title": "Be brief", "project_name": "shop"}),
        ("log", {"category": "environment", "lesson": "Be brief", "project": "shop"}),
        ("set_project_context", {"title": "Ports", "content": "8080", "project_name": "shop"}),
    ],
)
@pytest.mark.parametrize("scope", ["global", "project"])
def test_a_global_record_that_names_a_project_points_to_the_private_tier(agent, tool, arguments, scope):
    assert ('use scope="private"' in agent.call(tool, scope=scope, **arguments)) == (scope == "global")
