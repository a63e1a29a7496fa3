"""A scratch user with a project, and a server to talk to over standard input and output."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, Self

from errata.search.encoders import Encoder

# BENCH_PYTHON names the interpreter of another installation, to compare two versions.
ERRATA = [os.environ.get("BENCH_PYTHON", sys.executable), "-m", "errata"]


@dataclass(frozen=True)
class Options:
    """What `make bench` was given."""

    encoder: Encoder | None
    static: str
    real: Path | None
    transcripts: Path | None
    sizes: list[int]
    plot: Path | None

    @property
    def model(self) -> str:
        """As in ERRATA_MODEL."""
        return self.encoder.name if self.encoder else "none"


@dataclass(frozen=True)
class Sandbox:
    project: Path
    env: dict[str, str]

    def run(self, *command: str) -> str:
        return subprocess.check_output(
            command, cwd=self.project, env=self.env, stdin=subprocess.DEVNULL, encoding="utf-8"
        )


@contextlib.contextmanager
def sandbox(model: str) -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="errata-bench-") as name:
        folder = Path(name).resolve()
        env = {k: v for k, v in os.environ.items() if not k.startswith(("ERRATA_", "CLAUDE_", "XDG_"))}
        env.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
        env |= dict.fromkeys(("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(folder / "home"))
        box = Sandbox(folder / "project", env | {"ERRATA_MODEL": model})
        for role in ("AUTHOR", "COMMITTER"):
            box.env.update({f"GIT_{role}_NAME": "bench", f"GIT_{role}_EMAIL": "bench@example.invalid"})
        box.project.mkdir()
        box.run("git", "init", "--quiet", "--initial-branch", "main")
        yield box


class Client:
    """The protocol by hand, so that what is timed is the server. It starts by listing the tools."""

    def __init__(self, box: Sandbox, command: Sequence[str] = (*ERRATA, "serve")) -> None:
        began = time.perf_counter()
        pipes: dict[str, Any] = {
            "stdin": subprocess.PIPE,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.DEVNULL,
        }
        self.process = subprocess.Popen(command, cwd=box.project, env=box.env, **pipes)
        self._cwd = str(box.project)
        about = {"name": "benchmark", "version": "1"}
        self._request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=about)
        self._send(method="notifications/initialized")
        self.tools = self._request("tools/list")["tools"]
        self.start_seconds = time.perf_counter() - began

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.communicate(timeout=10)
        self.process.kill()

    def call(self, tool: str, /, **arguments: Any) -> str:
        result = self._request("tools/call", name=tool, arguments=arguments)
        if result.get("isError"):
            raise RuntimeError(f"{tool} failed: {result['content']}")
        return str(result["content"][0]["text"])

    def hook(self, name: str, session: str, **fields: Any) -> dict[str, str]:
        """The answer's fields, nested or not. A hook that gave up would be quick for the wrong reason."""
        answer = json.loads(
            self.call("hook", hook_event_name=name, session_id=session, cwd=self._cwd, **fields)
        )
        if "unchecked" in answer.get("systemMessage", ""):
            raise RuntimeError(answer["systemMessage"])
        return {**answer.pop("hookSpecificOutput", {}), **answer}

    def _request(self, method: str, **params: Any) -> Any:
        self._send(id=1, method=method, params=params)
        assert self.process.stdout
        for line in self.process.stdout:
            if line.startswith(b"{") and (message := json.loads(line)).get("id") == 1:
                return message["result"]
        raise RuntimeError("the server has exited")

    def _send(self, **message: Any) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def python(code: str = "pass") -> float:
    return seconds(lambda: subprocess.run([sys.executable, "-c", code], check=True))


@dataclass(frozen=True)
class Timing:
    median: float
    slow: float
    """The 95th percentile."""
    bare: float
    """The start of bare Python, measured between the same calls."""

    @property
    def ratio(self) -> float:
        return self.median / self.bare

    def __str__(self) -> str:
        return f"{self.ratio:.2f} x ({self.median * 1000:.1f} ms; p95 {self.slow * 1000:.0f} ms)"


def timed(work: Callable[[Any], object], items: Sequence[Any]) -> Timing:
    times, bare = [], []
    for index, item in enumerate(items):
        times.append(seconds(lambda item=item: work(item)))  # type: ignore[misc]
        if index % 3 == 0:
            bare.append(python())
    return Timing(median(times), sorted(times)[int(len(times) * 0.95)], median(bare))


def print_table(title: str, columns: Sequence[str], table: Sequence[Sequence[object]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for row in table:
        print(
            f"| {' | '.join(f'{cell:.2f}' if isinstance(cell, float) else str(cell) for cell in row)} |",
            flush=True,
        )
