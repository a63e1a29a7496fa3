"""The package installs from wheels alone on common machines, and works without the checkout."""

import json
import os
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from tests.conftest import MINILM, git, write
from tests.plugin import machine

EXTRAS = ("openai", "postgres", "qdrant")
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
PLATFORMS = (
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
)
RULE = "---\nchecks: [{target: command, forbid: '^npm i'}]\n---\n# Install packages with pnpm\n"
EVERY_MODULE = """
import errata, importlib, pkgutil
for module in pkgutil.walk_packages(errata.__path__, "errata."):
    if not module.name.endswith(("__main__", "_worker")):
        importlib.import_module(module.name)
"""


def resolve(home, platform, python, *more, macos="13.0"):
    """The pins, which uv refuses if one has no wheel there."""
    return machine.run(
        *("uv", "pip", "compile", "pyproject.toml", *more, "--constraint", "constraints.txt"),
        *("--only-binary", ":all:", "--python-platform", platform, "--python-version", python),
        cwd=machine.CHECKOUT,
        env=machine.user_env(home) | {"MACOSX_DEPLOYMENT_TARGET": macos},
    )


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_pins_resolve_to_wheels_alone(home, platform, python):
    pins = resolve(home, platform, python, *(f"--extra={extra}" for extra in EXTRAS))
    assert ("\nmodel2vec==" in pins, "\nonnxruntime==" in pins) == (True, "apple" not in platform)


@pytest.mark.parametrize("python", PYTHONS)
def test_onnxruntime_has_a_wheel_for_the_macs_that_get_it(home, python):
    """uv cannot be told the kernel's version, on which the requirement depends."""
    pins = (machine.CHECKOUT / "constraints.txt").read_text(encoding="utf-8").split()
    wanted = write(home / "wanted.in", next(pin for pin in pins if pin.startswith("onnxruntime==")))
    assert "\nonnxruntime==" in resolve(home, "aarch64-apple-darwin", python, wanted, macos="14.0")


@pytest.mark.parametrize(
    ("processor", "darwin", "gets_it"),
    [("arm64", 22, False), ("arm64", 23, True), ("arm64", 25, True), ("x86_64", 24, False)],
)
def test_which_macs_get_onnxruntime(processor, darwin, gets_it):
    project = tomllib.loads((machine.CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    (marker,) = (
        each.marker for each in map(Requirement, project["dependencies"]) if each.name == "onnxruntime"
    )
    version = f"Darwin Kernel Version {darwin}.6.0: Mon Jul 29 21:14:30 PDT 2024"
    mac = {"sys_platform": "darwin", "platform_machine": processor, "platform_version": version}
    assert marker.evaluate(mac) == gets_it


def wheel(source, env):
    machine.run("uv", "build", "--wheel", "--python", sys.executable, cwd=source, env=env)
    return ["--constraint", "source/constraints.txt", next(source.glob("dist/*.whl"))]


def git_url(source, env):
    for arguments in [("init",), ("add", "."), ("commit", "--message", "Everything")]:
        git(source, *arguments)
    return ["--constraint", "source/constraints.txt", f"git+{source.as_uri()}"]


def lowest_versions(source, env):
    extras = (f"--extra={extra}" for extra in EXTRAS)
    return ["--resolution", "lowest-direct", "--requirements", "source/pyproject.toml", *extras, "./source"]


def install(package, folder):
    """Returns the new environment's programs, and the variables of its user."""
    source, env = machine.copy_checkout(folder / "source"), machine.user_env(folder / "user")
    machine.run("uv", "venv", "--python", sys.executable, cwd=folder, env=env)
    machine.run("uv", "pip", "install", *package(source, env), cwd=folder, env=env)
    source.rename(folder / "gone")
    return folder / ".venv/bin", env


def assert_the_demo_and_a_hook_run(programs, env, project):
    assert "gift wrap" in machine.run(programs / "errata", "demo", env=env)

    write(project / ".errata/rules/pnpm.md", RULE)
    machine.run(programs / "errata", "install", "copilot", env=env)
    settings = json.loads((project.parent / "user/.copilot/hooks/errata.json").read_bytes())
    event = {"sessionId": "one", "cwd": str(project), "toolName": "bash", "toolArgs": {"command": "npm i"}}
    answer = machine.run(
        "sh", "-c", settings["hooks"]["preToolUse"][0]["bash"], input=json.dumps(event), env=env
    )
    assert json.loads(answer)["permissionDecision"] == "deny"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_install_outside_the_checkout_runs_the_demo_and_a_hook(package, project):
    assert_the_demo_and_a_hook_run(*install(package, project.parent), project)


@pytest.mark.skipif(
    sys.version_info >= (3, 13), reason="The lowest versions have no wheels for a later Python."
)
def test_the_lowest_versions_that_we_allow_work(minilm_on_disk, project):
    programs, env = install(lowest_versions, project.parent)
    machine.run(programs / "python", "-c", EVERY_MODULE, env=env)
    assert_the_demo_and_a_hook_run(programs, env, project)
    env |= {"ERRATA_MODEL": MINILM, "HF_HOME": os.environ["HF_HOME"], "HF_HUB_OFFLINE": "1"}
    assert f"with {MINILM}" in machine.run(programs / "errata", "index", env=env)
