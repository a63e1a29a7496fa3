"""The computer on which a client keeps its settings."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Machine:
    platform: str
    home: Path
    env: Mapping[str, str]

    @classmethod
    def this(cls) -> "Machine":
        return cls(sys.platform, Path.home(), os.environ)

    def folder(self, variable: str, default: str) -> Path:
        return Path(self.env.get(variable) or self.home / default).expanduser()

    @property
    def config(self) -> Path:
        if self.platform == "win32":
            return self.folder("APPDATA", "AppData/Roaming")
        return self.folder("XDG_CONFIG_HOME", ".config")
