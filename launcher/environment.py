"""Where one version of the plugin is installed."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Environment:
    """A virtual environment named after what it holds, so an upgrade never changes a running server."""

    plugin: Path
    data: Path
    folder: Path
    extras: tuple[str, ...] = ()

    @property
    def python(self) -> Path:
        return self.folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    @property
    def errata(self) -> list[str]:
        # -I keeps the working directory and PYTHONPATH off the import path.
        return [str(self.python), "-I", "-m", "errata"]

    @property
    def relay(self) -> list[str]:
        """The hook command of other clients."""
        files = self.folder.glob("lib/*/site-packages/errata/relay.py")
        return [str(self.python), "-ISXutf8", *map(str, files)]

    @property
    def marker(self) -> Path:
        """Written last by an install, and touched by every start."""
        return self.folder / "ready"

    @property
    def log(self) -> Path:
        return self.data / "install.log"

    def is_ready(self) -> bool:
        # The link dangles once the Python behind it is uninstalled.
        return self.marker.exists() and self.python.exists()


def locate(plugin: Path, data: Path) -> Environment:
    """The environment for the pins and the code that the plugin's folder holds now."""
    extras = _extras()
    digest = hashlib.sha256(",".join(extras).encode())
    packaged = sorted([*plugin.glob("server/**/*"), *plugin.glob("skills/**/*")])
    for path in [plugin / "pyproject.toml", plugin / "constraints.txt", *packaged]:
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(path.relative_to(plugin).as_posix().encode() + b"\0" + path.read_bytes() + b"\0")
    return Environment(plugin, data, data / "envs" / digest.hexdigest()[:12], extras)


def _extras() -> tuple[str, ...]:
    """Those that the user's settings call for; by default, none."""
    library = os.environ.get("ERRATA_LIBRARY", "").strip().lower()
    wanted = {
        "openai": "openai:" in os.environ.get("ERRATA_MODEL", ""),
        "postgres": library.startswith("postgres"),
        "qdrant": library == "qdrant",
    }
    return tuple(extra for extra, is_wanted in wanted.items() if is_wanted)
