import pytest

from errata.budget import Budget
from errata.shell import parser
from errata.shell.looking import only_looks

LOOKING = [
    "cd src && ls -la | head",
    "git -C web status",
    "git branch --show-current",
    "git stash list",
    "git submodule status",
    "sed -n 1,5p a | awk '$1 > 3 { print $2 }' | sort -u",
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
    "ls | xargs sed -i s/a/b/",
    "sort -o a a",
    "yq -i .a=1 a.yml",
    "fd -e py -x black",
    "pnpm run export",
]


@pytest.mark.parametrize("script", LOOKING + ACTING)
def test_commands_that_only_look(script):
    assert all(map(only_looks, parser.commands(script, Budget(5)))) is (script in LOOKING)
