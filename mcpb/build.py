"""Builds the bundle for Claude Desktop: a zip of our wheel, and a uv project that installs it with our pins.

Usage: python mcpb/build.py [OUT]
"""

import json
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

import tomlkit
from uv import find_uv_bin

from errata import __version__
from errata.tools import TOOLS

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parent


def manifest() -> str:
    package = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    tools = [{"name": tool.name, "description": tool.description} for tool in TOOLS.values()]
    shared = {"version": __version__, "description": package["description"], "license": package["license"]}
    return json.dumps(json.loads((HERE / "manifest.json").read_bytes()) | shared | {"tools": tools}, indent=2)


def project(wheel: str) -> str:
    pins = (CHECKOUT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    about = {"name": "errata-bundle", "version": __version__, "requires-python": ">=3.11,<3.15"}
    uv = {"constraint-dependencies": pins, "sources": {"errata-mcp": {"path": wheel}}}
    return tomlkit.dumps({"project": {**about, "dependencies": ["errata-mcp"]}, "tool": {"uv": uv}})


def build(out: Path) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        options = ("--quiet", "--wheel", "--python", sys.executable, "--out-dir", folder)
        subprocess.run([find_uv_bin(), "build", *options], cwd=CHECKOUT, check=True)
        wheel = next(Path(folder).glob("*.whl"))
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as bundle:
            bundle.writestr("manifest.json", manifest())
            bundle.writestr("pyproject.toml", project(wheel.name))
            for file in (wheel, HERE / "main.py", CHECKOUT / "LICENSE"):
                bundle.write(file, file.name)
    print(out)


if __name__ == "__main__":
    build(Path(sys.argv[1]) if sys.argv[1:] else CHECKOUT / "dist" / f"errata-{__version__}.mcpb")
