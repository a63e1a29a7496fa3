"""The package works without the checkout."""

import sys

import pytest

from tests.plugin import machine


def wheel(source, env):
    machine.run("uv", "build", "--wheel", "--python", sys.executable, cwd=source, env=env)
    return next(source.glob("dist/*.whl"))


def git_url(source, env):
    author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for arguments in [("init",), ("add", "."), (*author, "commit", "--message", "Everything")]:
        machine.run("git", *arguments, cwd=source, env=env)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_install_outside_the_checkout_runs_the_demo(package, tmp_path):
    source = machine.copy_checkout(tmp_path / "source")
    env = machine.user_env(tmp_path / "user")
    target = package(source, env)
    machine.run("uv", "venv", "--python", sys.executable, cwd=tmp_path, env=env)
    machine.run(
        "uv", "pip", "install", "--constraint", "source/constraints.txt", target, cwd=tmp_path, env=env
    )
    source.rename(tmp_path / "gone")

    assert "gift wrap" in machine.run(tmp_path / ".venv/bin/errata", "demo", cwd=tmp_path, env=env)
