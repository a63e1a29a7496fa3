import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


def imported_packages():
    for file in ROOT.glob("server/errata/**/*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_every_package_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [
        each for name, group in project["optional-dependencies"].items() if name != "dev" for each in group
    ]
    declared = {canonicalize_name(Requirement(each).name) for each in (*project["dependencies"], *extras)}
    providers = packages_distributions()
    others = set(imported_packages()) - sys.stdlib_module_names - {"errata"}
    assert [name for name in others if declared.isdisjoint(map(canonicalize_name, providers[name]))] == []
