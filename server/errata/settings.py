"""The `ERRATA_*` variables, read once at the edge and passed in."""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

MINILM, POTION = "Xenova/all-MiniLM-L6-v2", "minishlab/potion-base-8M"
DEFAULT_MODELS = (MINILM, POTION)


@dataclass(frozen=True, kw_only=True)
class Settings:
    start: Path
    """The folder from which the project root is looked for."""
    home: Path
    """The central records."""
    cache: Path
    """What can be rebuilt: the index."""
    state: Path
    """What cannot: the journal and the trash."""
    records_dir: Path | None = None
    project: str = ""
    models: tuple[str, ...] = DEFAULT_MODELS
    quiet: bool = False
    off: bool = False
    library: str = field(default="", repr=False)
    qdrant_url: str = field(default="", repr=False)
    qdrant_key: str = field(default="", repr=False)
    qdrant_collection: str = "errata"
    publish_as: str = ""
    telemetry_url: str = field(default="", repr=False)
    """Empty also when the user has opted out."""
    command: str = "errata"
    """What the user types to run this installation."""
    reads_history: bool = False
    """Whether the user's past conversations may be read. A store set up apart, as a demo's, may not."""
    ask: bool = False
    """Whether the client is left to ask the user about every save."""

    @classmethod
    def from_env(cls, env: Mapping[str, str] | None = None) -> "Settings":
        variables = os.environ if env is None else env

        def text(name: str) -> str:
            value = variables.get(name, "").strip()
            # Some clients pass on a placeholder that they could not fill.
            return "" if value.startswith("${") else value

        def path(name: str) -> Path | None:
            return Path(os.path.expanduser(text(name))) if text(name) else None

        def flag(name: str) -> bool:
            return text(name).lower() not in ("", "0", "false", "no", "off")

        models = tuple(os.path.expanduser(name.strip()) for name in text("ERRATA_MODEL").split(","))
        opted_out = flag("DO_NOT_TRACK") or (
            text("SELF_IMPROVE_TELEMETRY") and not flag("SELF_IMPROVE_TELEMETRY")
        )
        return cls(
            start=(path("CLAUDE_PROJECT_DIR") or Path.cwd()).resolve(),
            home=(path("ERRATA_HOME") or Path.home() / ".errata").resolve(),
            cache=platformdirs.user_cache_path("errata", appauthor=False),
            state=(
                path("ERRATA_STATE") or platformdirs.user_state_path("errata", appauthor=False)
            ).absolute(),
            records_dir=path("ERRATA_DIR"),
            project=text("ERRATA_PROJECT"),
            models=tuple(filter(None, models)) or DEFAULT_MODELS,
            quiet=flag("ERRATA_QUIET"),
            ask=flag("ERRATA_ASK"),
            off=flag("ERRATA_OFF"),
            library=text("ERRATA_LIBRARY"),
            qdrant_url=os.path.expanduser(text("QDRANT_URL")),
            qdrant_key=text("QDRANT_API_KEY"),
            qdrant_collection=text("QDRANT_COLLECTION") or cls.qdrant_collection,
            publish_as=text("ERRATA_PUBLISH_AS"),
            telemetry_url="" if opted_out else text("ERRATA_TELEMETRY_URL"),
            command=_command(variables.get("PATH", ""), path("CLAUDE_PLUGIN_DATA")),
            reads_history=True,
        )


def _command(search_path: str, plugin_data: Path | None) -> str:
    """Plugin users have no `errata` on their PATH, so they are given the whole path."""
    ours = shutil.which("errata", path=Path(sys.executable).parent)
    theirs = shutil.which("errata", path=search_path)
    if ours and theirs and os.path.samefile(ours, theirs):
        return "errata"
    # The plugin's launcher keeps this script, whose path outlasts an upgrade.
    if plugin_data and os.name != "nt" and os.path.isfile(plugin_data / "errata"):
        ours = str(plugin_data / "errata")
    # Forward slashes are read alike by every shell on Windows.
    program = Path(ours or sys.executable).as_posix()
    quoted = f'"{program}"' if os.name == "nt" and " " in program else shlex.quote(program)
    return quoted if ours else f"{quoted} -m errata"
