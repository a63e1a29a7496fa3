"""What is said when a save or a file will not do what its author expects."""

import pytest

from tests.conftest import write

CHECK = {"target": "command", "forbid": "^npm ", "catches": ["npm i"], "allows": ["pnpm i"]}


@pytest.mark.parametrize(
    ("ignored", "is_told"), [(".errata/", True), ("*.md\n!.errata/**", False), ("", False)]
)
def test_a_save_that_git_ignores_says_so(agent, errata, project, ignored, is_told):
    write(project / ".gitignore", ignored)
    said = [agent.call("add_rule", title="Use pnpm"), errata("add", "Be brief").out]
    assert ["git ignores these records (.gitignore:1)" in text for text in said] == [is_told] * len(said)


def test_a_rule_that_is_over_already_says_so(agent):
    assert "counts as archived" in agent.call("add_rule", title="Freeze deploys", expires="2001-01-01")


def test_beside_a_twin_without_a_check_the_new_rule_is_the_one_to_keep(agent):
    agent.save("add_rule", title="Install packages with pnpm and never with npm")
    answer = agent.call("add_rule", title="Install packages with pnpm, never npm", checks=[CHECK])
    assert "keep the new one, which has the check" in answer and "forget(" not in answer
