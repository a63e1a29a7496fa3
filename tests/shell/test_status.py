"""Held against the real shell, in which `lint` fails and `push` says that it ran."""

import shutil
import subprocess

import pytest

from errata.budget import Budget
from errata.shell import parser, status
from tests.conftest import unavailable

FUNCTIONS = "lint() { return 3; }; push() { echo PUSHED >&2; }; export -f lint push\n"
SCRIPTS = [
    "lint && push",
    "lint; push",
    "lint\npush",
    "lint || push",
    "lint || true && push",
    "lint || exit 1; push",
    "lint || { echo no; exit 2; }\npush",
    "lint | cat && push",
    "lint 2>&1 | cat && push",
    "true && lint 2>&1 | cat && push",
    "lint && true 2>&1 | cat && push",
    "lint >/dev/null 2>&1 && push 2>&1 | cat >&2",
    "echo | lint && push",
    "lint && true; push",
    "lint && true && push || true",
    "true && lint && true && push # done",
    "(cd . && lint) && push",
    "(lint; true) && push",
    "(lint && true) | cat && push",
    "{ true; lint; } && push",
    "lint && (true; push)",
    "lint & push",
    "! lint && push",
    "echo $(lint) && push",
    "set -e; lint; push",
    "set -e; set +e; lint; push",
    "set -e; lint && true; push",
    "set -euo pipefail\nlint | cat\npush",
    "set -o pipefail; lint 2>&1 | cat && push",
    "if lint; then push; fi",
    "if lint; then true; else push; fi",
    "if lint; then true; fi; push",
    "if ! lint; then echo no; exit 1; fi; push",
    "if ! lint; then echo no; fi; push",
    "if ! lint; then true; else exit 1; fi; push",
    "set -e; for p in a b; do lint; done; push",
    "for p in a b; do lint; done; push",
    "bash -c 'lint && push'",
    "bash -c 'lint; true' && push",
    "bash -c 'true; lint' && push",
    "lint && bash -c push",
    "bash -ec 'lint; push'",
    "bash -o pipefail -c 'lint | cat && push'",
    "bash -euo pipefail -c 'lint | cat; push'",
    "lint >/dev/null; rc=$?; push; exit $rc",
    'cd . && lint\nstatus=$?\npush\nexit "${status}"\n',
    "lint | cat; rc=$?; push; exit $rc",
    "lint 2>&1 | cat; rc=${PIPESTATUS[0]}; push; exit $rc",
    "cd . && lint 2>&1 | cat; rc=${PIPESTATUS[0]}; push; exit $rc",
    "echo | lint | cat; rc=${PIPESTATUS[0]}; push; exit $rc",
    "lint | cat && true; rc=${PIPESTATUS[0]}; push; exit $rc",
    "push; lint | cat; exit ${PIPESTATUS[0]}",
    "lint; rc=$?; push; rc=$?; exit $rc",
    "lint; push; rc=$?; exit $rc",
    "lint; rc=$?; push; echo exit $rc",
]


@pytest.mark.parametrize("script", SCRIPTS)
def test_what_a_failure_stops_is_what_bash_skips(script):
    bash = shutil.which("bash") or unavailable("there is no bash")
    ran = subprocess.run([bash, "-c", FUNCTIONS + script], capture_output=True, check=False)
    commands = {command.text: command for command in parser.commands(script, Budget(10))}
    assert status.guards(commands["lint"], commands["push"]) == (b"PUSHED" not in ran.stderr)
    assert status.fails_the_call(commands["lint"]) == (ran.returncode != 0)


def test_a_command_is_backgrounded_with_its_list():
    commands = parser.commands("a && b > log & c", Budget(10))
    assert [status.is_backgrounded(command) for command in commands] == [True, True, False]
