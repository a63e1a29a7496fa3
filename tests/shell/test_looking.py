import pytest

from errata.budget import Budget
from errata.shell import parser
from errata.shell.looking import only_looks

LOOKING = [
    "cd src && ls -la | head",
    "git -C web status",
    "git branch --show-current",
    "git stash list",
    "rtk gh pr view 12",
    "kubectl get pods",
    "terraform apply --help",
]
ACTING = [
    "git branch -D fix",
    "git commit -m status",
    "npm run list",
    "gh pr create",
    "find . -name '*.pyc' -delete",
    "find . -exec rm {} +",
    "ls | xargs rm",
    "uv run pytest",
]


@pytest.mark.parametrize("script", LOOKING + ACTING)
def test_commands_that_only_look(script):
    assert all(map(only_looks, parser.commands(script, Budget(5)))) is (script in LOOKING)
