from pathlib import Path

import pytest

from errata.budget import Budget
from errata.shell import parser
from errata.shell.runners import behind_runners, innermost


def behind(script):
    return [
        layer.text for command in parser.commands(script, Budget(10)) for layer in behind_runners(command)
    ]


@pytest.mark.parametrize(
    "runner",
    [
        "uv run",
        "uv run --frozen --with ruff -p 3.12 --",
        "uv --directory api run",
        "uv tool run",
        "uvx --from pytest==8",
        "poetry -C api run",
        "conda run -n test",
        "npx -y -p other",
        "npm exec --",
        "pnpm --filter web exec",
        "pnpm dlx",
        "pnpm",
        "pnpm --filter web",
        "yarn workspace web",
        "bun run",
        "coverage run -m",
        "python -u",
        "php -d a=b",
        "bash -e",
        "bundle exec",
        "mise exec python@3.12 --",
        "mise x --",
        "direnv exec .",
        "dotenv -e .env.test --",
        "cross-env CI=1",
        "nix develop .#ci -c",
        "python3.12 -X dev -m",
        "rtk",
        "rtk proxy",
        "rtk test",
        "timeout 60 uv run env CI=1",
    ],
)
def test_a_runner_hides_nothing(runner):
    assert behind(f"{runner} pytest -q tests") == ["pytest -q tests"]


def test_each_layer_is_given():
    assert behind("rtk uv run python -m pytest") == ["uv run python -m pytest", "python -m pytest", "pytest"]


@pytest.mark.parametrize(
    ("script", "folder"),
    [
        ("cd a && pnpm -C web exec vitest", "a/web"),
        ("uv run --directory=api pytest", "api"),
        ("uv run pytest --directory api", ""),
        ("pnpm --filter web vitest", "$PACKAGE"),
    ],
)
def test_a_runner_may_change_the_folder(script, folder):
    *_, command = parser.commands(script, Budget(10))
    assert Path(innermost(command).folder) == Path(folder)


def test_a_package_runs_without_its_version():
    assert behind("npx prettier@3.1 . ; uvx ruff==0.6 check") == ["prettier .", "ruff check"]


@pytest.mark.parametrize(
    "script",
    [
        "uv add pytest",
        "uv run",
        "npm run test",
        "pnpm add exec",
        "pnpm rm -r a",
        "bun test",
        "bash -n a.sh",
        "node -e x",
        "python - a",
        "mise run test",
        "python -c x -m y",
        "rtk",
        ">a",
    ],
)
def test_other_uses_of_those_programs_run_nothing(script):
    assert behind(script) == []
