import re
from pathlib import Path

import pytest

from errata.checks import audit, recipes
from errata.checks.examples import require_proven
from errata.records.reading import read
from tests.conftest import git, write

PAGE = (Path(__file__).parents[2] / "docs/checks.md").read_text(encoding="utf-8")
TEXTS = [*re.findall(r"(?s)```markdown\n(.*?)```", PAGE)]
TEXTS += [file.read_text(encoding="utf-8") for file in recipes.files().values()]

STOPPED = {
    "no-force-push": [
        "git push -uf",
        "git push origin +fix",
        "git -C . push origin +HEAD:fix",
        "git push --force origin fix",
        "rtk git push --force",
    ],
    "no-skipping-hooks": [
        "git commit -nm x",
        "git commit -anm x",
        "git push --no-verify",
        "git -c core.hooksPath=/dev/null commit",
        "git -C . -c core.hookspath= -c a=b commit -m x",
        "git add . && CI=1 HUSKY=0 git commit -m x",
        "env HUSKY=0 git push",
        "HUSKY=0 timeout 60 /usr/bin/git -C web commit",
        'SKIP="mypy, ruff" uv run git commit',
        "LEFTHOOK_EXCLUDE=lint git commit",
        "HUSKY='0' rtk git commit -m 'x'",
        "export LEFTHOOK=0\ngit add .\ngit commit -m x",
    ],
    "no-commit-on-main": [
        "git push origin HEAD:main",
        "git push origin fix:refs/heads/master",
        "git checkout main && git commit -m x",
        "git switch main; git push -u origin",
        "B=main; git checkout $B && git commit -m x",
    ],
    "no-recursive-delete": [
        "rm -f -r src",
        "rm --recursive src",
        "rm src -Rf",
        "sudo rm -rf dist src",
        "rm -rf {dist,src}",
        "cd dist && rm -rf ../src",
        "rm -rf {project}/src",
        "rm -rf *",
        "rm -rf .",
        "rm -rf ../*",
        "rm -rf /",
        'rm -rf "$HOME"/*',
        "rm -rf distribution",
    ],
    "no-env-files": ["echo A=1 > .env", "echo A=1 >> web/.env.production"],
}
INNOCENT = [
    "git push --force-with-lease --force-if-includes",
    "git push --dry-run -f",
    "git push -u origin fix-f",
    "git push origin c++",
    "git commit -m 'Never use -n or --no-verify, nor git push -f'",
    "git commit -m 'x; HUSKY=0 git commit is banned'",
    "cat > a.md <<'EOF'\nHUSKY=0 git commit\nEOF",
    "git commit -mdone",
    "git commit --amend --no-edit",
    "git log -n 3",
    "grep HUSKY=0 x",
    "git push --no-verify --dry-run",
    "git -c core.hooksPath=.githooks commit -m x",
    "export HUSKY=0; npm ci; unset HUSKY; git commit -m x",
    "export SKIP=mypy; pre-commit run -a; git log --grep commit",
    "git checkout main && git checkout -qb next origin/main && git commit -m x",
    "git checkout main && git switch --create=next && git commit -m x",
    'git checkout main && git pull && git checkout "$BRANCH" && git commit -m x',
    "git checkout main && git worktree add .trees/a && cd .trees/a && git commit -m x",
    "git checkout main && git rebase main fix && git push --force-with-lease",
    "rm -rf node_modules package-lock.json .venv uv.lock",
    "rm -rf cmake-build-debug api/bin/Debug app/web-dist",
    "echo a > src/.env.ts",
    "HUSKY=0 npm ci && git commit -m x",
    "git checkout main && git pull && git push origin --delete fix",
    "git checkout main && git switch -c next && git commit -m x && git push",
    "git checkout main && rtk git checkout -b next && rtk git commit -m x",
    "git checkout main && gh pr checkout 7 && git commit -m x",
    "cd ../trial && git init && git commit -n -m x && git push origin main",
    "rm -rf dist/*",
    'S="C:/Users/me/AppData/Local/Temp/trial" && rm -rf "$S/old"',
    "rm -rf web/node_modules",
    "rm -rf __pycache__ .pytest_cache *.egg-info",
    "rm -rf {dist,build} packages/*/dist {project}/coverage",
    "find . -name __pycache__ -exec rm -rf {} +",
    "rm -rf ../trial /var/tmp/trial",
    "cd /var/tmp && rm -rf trial",
    'd=$(mktemp -d); rm -rf "$d" "$TMPDIR/x"',
    "git rm -r src",
    "echo A= > .env.sample; echo A= > .env.local.example; echo a > .envrc",
]


@pytest.mark.parametrize("text", TEXTS, ids=lambda text: re.search("(?m)^# (.*)", text)[1])
def test_each_recipe_and_each_rule_in_the_docs_has_examples_and_passes_them(text):
    rule, problems = read(text.encode(), "rule", "recipe.md")
    assert rule.checks and not problems
    require_proven(rule)


def test_all_recipes_together_stop_breaches_and_nothing_else(project, memory):
    for name, file in recipes.files().items():
        write(project / f".errata/rules/{name}.md", file.read_bytes())
    git(project, "commit", "--quiet", "--allow-empty", "--message=start")
    git(project, "switch", "--quiet", "--create", "fix")

    def broken(command):
        command = command.replace("{project}", project.as_posix())
        result = audit.of_command(memory.project, memory.snapshot(), command, str(project))
        return {finding.check.rule.id for finding in result.verdict.findings}

    expected = {command: {name} for name, commands in STOPPED.items() for command in commands}
    expected |= {command: set() for command in INNOCENT}
    assert {command: broken(command) for command in expected} == expected


RUNS_TESTS = [
    "pnpm vitest run",
    "yarn jest",
    "npm t",
    "./gradlew :app:testDebugUnitTest",
    "./mvnw -q verify",
    "cargo +nightly test",
    "php vendor/bin/phpunit",
    "docker compose exec -T web pytest",
    "bash run_tests.sh",
    "npx tsx --test a.test.ts",
]
RUNS_NONE = ["npm help test", "make -n test", "./gradlew build -x test", "mvn test -DskipTests", "tox -l"]


@pytest.mark.parametrize("command", RUNS_TESTS + RUNS_NONE)
def test_the_usual_ways_to_run_tests_count(project, turn, command):
    write(project / ".errata/rules/tests.md", recipes.files()["tests-before-finish"].read_bytes())
    turn.write("a.py")
    turn.pretend(command)
    assert bool(turn.stop()) is (command in RUNS_NONE)


def test_every_recipe_is_listed_and_is_saved_with_the_checks_that_it_ships(memory, errata):
    names = [line.split("\t")[0] for line in errata("add", "--recipe", "list").out.splitlines()]
    assert names == [each["name"] for each in errata("add", "--recipe", "list", "--json").json]
    assert {*STOPPED, "tests-before-finish"} < set(names)
    for name in names:
        id = errata("add", "--recipe", name, "--json").json["record"]["id"]
        assert memory.get(id).checks == recipes.named(name).checks
    assert "already says this" in errata("add", "--recipe", names[0]).out


def test_what_is_given_with_a_recipe_replaces_its_own(agent, memory):
    rule = memory.get(
        agent.save("add_rule", recipe="tests-before-finish", file_paths="api/", why="CI is slow")
    )
    recipe = recipes.named("tests-before-finish")
    assert (rule.title, rule.checks, rule.paths, rule.why) == (
        recipe.title,
        recipe.checks,
        ("api/",),
        "CI is slow",
    )


def test_a_saved_recipe_blocks_and_saving_it_is_left_to_the_user(agent):
    assert agent.before("mcp__errata__add_rule", recipe="list").permission == "allow"
    assert "[no-force-push] Never force push" in agent.call("add_rule", recipe="list")
    assert agent.before("mcp__errata__add_rule", recipe="no-force-push").permission is None
    agent.call("add_rule", recipe="no-force-push")
    assert agent.before("Bash", command="git push -uf").permission == "deny"


@pytest.mark.parametrize("name", ["no-force", "../audit"])
def test_an_unknown_recipe_gets_the_names(project, errata, name):
    ran = errata("add", "--recipe", name)
    assert (ran.code, "no-force-push" in ran.err) == (2, True)
