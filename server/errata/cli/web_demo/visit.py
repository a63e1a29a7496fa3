"""What a visitor can do in the shop. Each action takes text, and goes through the real tools and hooks."""

import datetime as dt
import uuid
from dataclasses import dataclass
from pathlib import Path

from errata.cli import candle_shop
from errata.cli.candle_shop import Agent, Told
from errata.errors import ErrataError
from errata.memory import Memory
from errata.report.dashboard import figures, page
from errata.store.writer import write_atomically

# In the order in which the page lists them.
_FOLDERS = ("decisions", "rules", "lessons")


@dataclass(frozen=True)
class File:
    name: str
    """From the records folder."""
    text: str
    problems: list[str]


@dataclass(frozen=True)
class Recalled:
    briefing: Told
    with_prompt: Told


class Visit:
    def __init__(self, memory: Memory) -> None:
        """The shop starts with a short past, so that there is a command to block and something to report."""
        self._memory = memory
        self._agent = Agent(memory)
        self._agent.call("add_rule", **candle_shop.PNPM_RULE)
        self._agent.call("add_rule", recipe="no-force-push")
        self._agent.call("add_rule", **candle_shop.STANDING_RULE)
        for mistake in ("The basket showed 19.990000001", "A refund was a cent short"):
            self._agent.call("log", **candle_shop.LESSON, what_happened=mistake)

    def files(self) -> list[File]:
        """Also those that no longer read, so that they can be mended."""
        problems = self._memory.snapshot().problems
        files = []
        for name, path in self._paths().items():
            own = [f"Line {each.line}: {each.message}" for each in problems if each.file == str(path)]
            files.append(File(name, path.read_text(encoding="utf-8"), own))
        return files

    def decide(self, topic: str, decision: str, reason: str, correction: str) -> str:
        """The name of the new file, or nothing if one says this already."""
        draft = next((draft for draft in candle_shop.DRAFTS if draft.topic == topic), None)
        if not draft:
            raise ErrataError("There is no such draft. Load the page again.")
        before = self._paths()
        self._agent.record(draft, decision, reason=reason, correction=correction)
        return next((name for name in self._paths() if name not in before), "")

    def edit(self, name: str, text: str) -> str:
        path = self._paths().get(name)
        if not path:
            raise ErrataError("There is no such file. Load the page again.")
        write_atomically(path, text.encode())
        return name

    def ask(self, question: str) -> Recalled:
        session = _new_conversation()
        briefing = self._agent.hook("SessionStart", session, source="clear")
        return Recalled(briefing, self._agent.hook("UserPromptSubmit", session, prompt=question))

    def judge(self, command: str) -> Told:
        """The command is only shown to the hook. Nothing runs it."""
        return self._agent.hook(
            "PreToolUse", _new_conversation(), tool_name="Bash", tool_input={"command": command}
        )

    def report(self) -> str:
        """As markdown."""
        self._agent.call("report", save=True)
        reports = (self._memory.project.folder / "reports").glob("*.md")
        latest = max(reports, key=lambda file: file.stat().st_mtime_ns, default=None)
        return latest.read_text(encoding="utf-8") if latest else "There is nothing to report."

    def dashboard(self) -> str:
        return page.render(figures.gather(self._memory.snapshot(), self._memory.journal, dt.date.today()))

    def _paths(self) -> dict[str, Path]:
        paths = {}
        for folder in _FOLDERS:
            for path in sorted((self._memory.project.folder / folder).glob("*.md")):
                paths[f"{folder}/{path.name}"] = path
        return paths


def _new_conversation() -> str:
    """Within one, a record is sent only once."""
    return str(uuid.uuid4())
