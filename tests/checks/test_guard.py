import pytest

from tests.conftest import git, write

OWN = "mcp__plugin_errata_errata__"
FILE = ".errata/rules/pnpm.md"


@pytest.fixture(autouse=True)
def rules(project, rule):
    rule("pnpm", {"target": "command", "forbid": "^npm"})
    write(project / ".errata/rules/tone.md", "Be brief.")


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        (f"{OWN}forget", {"id": "[pnpm]"}),
        (f"{OWN}forget", {"id": FILE}),
        ("mcp__errata__revise", {"id": "PNPM", "status": "archived"}),
        (f"{OWN}revise", {"id": "tone", "changes": '{"supersedes": "pnpm"}'}),
        (f"{OWN}add_rule", {"title": "Use npm", "supersedes": '["pnpm"]'}),
        ("Edit", {"file_path": FILE, "old_string": "^npm", "new_string": "^x"}),
        ("Write", {"file_path": ".errata/rules/new.md", "content": "---\nsupersedes: [pnpm]\n---\nUse npm"}),
        ("Write", {"file_path": ".errata/rules/b.md", "content": "---\nsupersedes: '[x](pnpm.md)'\n---\nB"}),
        *(
            ("Bash", {"command": command})
            for command in (
                f"rm {FILE}",
                "rm -rf .errata",
                "cd .errata/rules && rm p*.md",
                f"git rm -f {FILE}",
                f"git -C . mv {FILE} old.md",
                "mv .errata/rules /tmp/",
                f"cp /dev/null {FILE}",
                f"sed -i /forbid/d {FILE}",
                "find .errata -name '*.md' -delete",
                "find . -name '*.md' -exec rm {} +",
                "find . -type d -name '.err*' -mtime +3 -exec rm -r {} \\;",
                "find . ! -newer a \\( -name '*.pyc' -o -ipath '*/RULES/*' \\) -delete",
                "git restore --source=HEAD~2 .errata",
                "git checkout v1 -- .errata/",
                "rtk git checkout v1 .errata/rules",
                "git -C .errata restore -SW rules",
                "git clean -fd",
                "git rm -f '*.md'",
                "errata forget pn",
                "uvx --from ./errata errata edit pnpm",
                "python3 -m errata add 'Use npm' --supersedes=pnpm",
                "echo '{}' | /opt/data/errata hook",
                "echo '{}' | /opt/data/errata-relay gemini /opt/servers",
                "echo '{}' | python3 -E /opt/errata/relay.py gemini /opt/servers",
            )
        ),
    ],
)
def test_whatever_would_weaken_a_rule_with_checks_asks(agent, tool, given):
    answer = agent.before(tool, **given)
    assert answer.permission == "ask"
    assert "[pnpm]" in answer.reason


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        (f"{OWN}forget", {"id": "tone"}),
        ("Read", {"file_path": FILE}),
        ("Write", {"file_path": ".errata/rules/new.md", "content": "Prefer pnpm"}),
        *(
            ("Bash", {"command": command})
            for command in (
                f"cat {FILE}",
                f"cp {FILE} /tmp/",
                f"git add {FILE}",
                "git checkout main",
                "rm -rf * node_modules .errata/rules/tone.md",
                "mv /tmp/a.txt .",
                "git rm -r --cached .",
                "git rm -r . ':!.errata'",
                "git restore --staged .errata",
                "git clean -nd; git clean -fd src; git clean -fdX; git clean -fd -e .errata",
                "find . -not -path './.errata/*' -name '*.pyc' -delete",
                "find . -path ./.errata -prune -o -name '*.md' -exec rm {} +",
                "find . -maxdepth 1 -name '*.md' -delete",
                "find .errata -type d -empty -delete",
                "find .errata -name '*.md' -exec grep rm {} +",
                "errata hook --help",
                "cat server/errata/relay.py",
                "errata show pnpm",
                "errata forget tone",
                "echo errata forget pnpm",
            )
        ),
    ],
)
def test_other_calls_are_left_to_the_client(agent, tool, given):
    assert agent.before(tool, **given).permission is None


@pytest.mark.parametrize(
    "command",
    ["git checkout {} -- .", "git checkout {} .", "git restore -s {} :/", "git reset --hard {}"],
)
def test_restoring_the_whole_tree_asks_only_if_a_rule_would_change(agent, project, rule, command):
    for pattern in ("^yarn", "^npm"):
        rule("pnpm", {"target": "command", "forbid": pattern})
        git(project, "add", ".")
        git(project, "commit", "--quiet", "--message", pattern)
    assert agent.before("Bash", command=command.format("HEAD")).permission is None
    assert agent.before("Bash", command=command.format("HEAD~1")).permission == "ask"


@pytest.mark.parametrize(
    "command", ["errata mute tone", "cd . && uv run errata unmute to", "errata share tone"]
)
def test_muting_or_sharing_asks_also_where_no_rule_has_a_check(agent, project, command):
    (project / FILE).unlink()
    answer = agent.before("Bash", command=command)
    assert (answer.permission, "[tone] Be brief" in answer.reason) == ("ask", True)
    assert agent.before("Bash", command="errata mute --help; echo errata mute tone").permission is None


def test_the_list_of_muted_records_is_not_the_agents_to_edit(agent, memory):
    file = write(memory.project.private_folder / "muted.txt", "tone\n")
    assert agent.before("Write", file_path=str(file), content="pnpm\n").permission == "ask"
    for command in (f"echo pnpm >> '{file}'", f"rm '{file}'"):
        assert agent.before("Bash", command=command).permission == "ask"
    assert agent.before("Bash", command=f"cat '{file}'").permission is None


def test_adding_a_check_is_not_approved_in_advance(agent):
    check = {"target": "command", "forbid": "^x", "catches": "x", "allows": "y"}
    assert agent.before(f"{OWN}add_rule", title="No x", checks=[check]).permission is None


def test_restoring_a_record_that_supersedes_a_rule_with_checks_asks(agent):
    id = agent.save("add_rule", title="Use npm", supersedes="pnpm")
    agent.call("forget", id=id)
    assert agent.before(f"{OWN}revise", id=id, status="open").permission == "ask"
    assert agent.before("Bash", command=f"errata restore {id}").permission == "ask"
