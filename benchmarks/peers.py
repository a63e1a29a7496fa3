"""The search of similar tools, timed beside ours on the same records. They are installed on first use."""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

import platformdirs
import psutil

from benchmarks import stores
from benchmarks.harness import ERRATA, Client, Options, Sandbox, print_table, sandbox, timed
from benchmarks.speed import PROMPTS, wait_until_idle

BASIC_MEMORY = "0.24.1"
SELF_IMPROVE = "1.1.1"
_INSTALLS = platformdirs.user_cache_path("errata-bench", appauthor=False)
_PRIVATE = {
    "BASIC_MEMORY_NO_PROMOS": "1",
    "BASIC_MEMORY_AUTO_UPDATE": "false",
    "BASIC_MEMORY_FORCE_LOCAL": "true",
    "BASIC_MEMORY_LOGFIRE_ENABLED": "false",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
}
# These could point a peer at the user's own data, or at their server.
_PEERS_SETTINGS = ("BASIC_MEMORY_", "FASTMCP_", "LOGFIRE_", "QDRANT_", "DATA_DIR")


@dataclass(frozen=True)
class Server:
    """Installed, and holding the records."""

    box: Sandbox
    command: list[str]
    search: Callable[[Client, str], str]


class NotInstalled(Exception):
    pass


def run(options: Options, records: int = 1000) -> None:
    model = options.model
    tools = {
        "Errata": _errata,
        f"basic-memory {BASIC_MEMORY}, keywords only": _basic_memory,
        f"self-improve {SELF_IMPROVE}": _self_improve,
    }
    table = []
    for name, prepare in tools.items():
        print(f"Measuring {name}", file=sys.stderr)
        with sandbox(model) as box:
            env = {key: value for key, value in box.env.items() if not key.startswith(_PEERS_SETTINGS)}
            try:
                cells = _measure(prepare(replace(box, env=env | _PRIVATE), records), records)
            except NotInstalled as error:
                cells = [f"did not install: {error}", "-", "-", "-"]
            except (RuntimeError, OSError, KeyError, psutil.Error) as error:
                cells = [f"did not run: {_cell(str(error))}", "-", "-", "-"]
        table.append([name, *cells])
    print_table(
        f"Similar tools at {records:,} records; x is the start of bare Python",
        ("Tool", "One search", "Memory", "Start", "Tool schemas"),
        table,
    )


def _measure(server: Server, records: int) -> list[str]:
    starts = []
    for _ in range(3):
        with _started(server) as client:
            starts.append(client.start_seconds)
    with _started(server) as client:
        wait_until_idle(client)
        # A search of an empty index would be quick for the wrong reason.
        *_, last = stores.synthetic(records)
        query, _, unasked = last.title.rpartition(" ")
        answer = server.search(client, query)
        # An answer may echo the query, and may name a record by its file alone.
        if unasked not in answer and last.id.removeprefix("r-") not in answer:
            raise RuntimeError("its search does not find a record by its title")
        timing = timed(lambda text: server.search(client, text), PROMPTS)
        process = psutil.Process(client.process.pid)
        memory = sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
        schemas = json.dumps(client.tools, separators=(",", ":"), ensure_ascii=False)
    size = f"{len(client.tools)} tools, {len(schemas):,} characters"
    return [str(timing), f"{memory / 1e6:.0f} MB", f"{median(starts):.2f} s", size]


def _started(server: Server) -> Client:
    try:
        return Client(server.box, server.command)
    except (RuntimeError, BrokenPipeError):
        # The client discards what a server says as it dies, so it is run once more to be heard.
        _execute(*server.command, box=server.box)
        raise


def _errata(box: Sandbox, records: int) -> Server:
    stores.fill(box.project, records)
    _execute(*ERRATA, "index", box=box)
    return Server(box, [*ERRATA, "serve"], lambda client, text: client.call("find_rules", query=text))


def _basic_memory(box: Sandbox, records: int) -> Server:
    venv, uv = _INSTALLS / "basic-memory", (sys.executable, "-m", "uv", "--no-config", "--quiet")
    if not venv.exists():
        _install(*uv, "venv", "--python", ">=3.12", str(venv))
    _install(*uv, "pip", "install", "--python", str(venv), f"basic-memory=={BASIC_MEMORY}")
    program = str(venv / ("Scripts" if sys.platform == "win32" else "bin") / "basic-memory")

    # It reads any markdown, so it is given our very files.
    stores.fill(box.project, records)
    notes = (box.project / ".errata").rename(box.project / "notes")
    own = {"BASIC_MEMORY_HOME": str(notes), "BASIC_MEMORY_DEFAULT_SEARCH_TYPE": "text", "HF_HUB_OFFLINE": "1"}
    box = replace(box, env=box.env | own)
    _execute(program, "reindex", "--search", box=box)
    return Server(
        box, [program, "mcp"], lambda client, text: client.call("search_notes", query=text, page_size=5)
    )


def _self_improve(box: Sandbox, records: int) -> Server:
    folder = _INSTALLS / "self-improve"
    package = folder / "node_modules/self-improve"
    options = ("--prefix", str(folder), "--no-audit", "--no-fund", "--no-update-notifier", "--save-exact")
    _install(shutil.which("npm") or "npm", "install", *options, f"self-improve@{SELF_IMPROVE}")
    programs = json.loads((package / "package.json").read_bytes())["bin"]
    script = package / (programs if isinstance(programs, str) else next(iter(programs.values())))

    server = Server(box, ["node", str(script)], lambda client, text: client.call("find_rules", query=text))
    with _started(server) as client:
        for record in stores.synthetic(records):
            texts = {"description": record.text, "why": record.why, "what_is_right": record.title}
            client.call("add_rule", title=record.title, what_was_wrong="-", scope="global", **texts)
    return server


def _install(*command: str) -> None:
    try:
        _execute(*command)
    except (RuntimeError, OSError) as error:
        raise NotInstalled(_cell(str(error))) from None


def _execute(*command: str, box: Sandbox | None = None) -> None:
    """Without a sandbox it runs as the user, whose mirrors and caches an installer needs."""
    _INSTALLS.mkdir(parents=True, exist_ok=True)
    done = subprocess.run(
        command,
        cwd=box.project if box else _INSTALLS,
        env=box.env if box else None,
        input="",
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        lines = (done.stderr or done.stdout).strip().splitlines() or [f"exit code {done.returncode}"]
        reason = next((line for line in lines if "error" in line.lower()), lines[-1])
        raise RuntimeError(f"{Path(command[0]).stem}: {reason}")


def _cell(reason: str) -> str:
    return " ".join(reason.replace("|", "/").split())[:160]
