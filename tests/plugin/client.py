"""Drives the real Claude Code, with a scratch HOME, against the scripted model."""

import json
from dataclasses import dataclass
from pathlib import Path

from tests.plugin import machine
from tests.plugin.scripted_model import scripted_model, text_of


@dataclass(frozen=True)
class Conversation:
    """The requests that the model got, and the events that the client printed."""

    requests: list
    events: list

    def sent(self, index):
        return text_of(self.requests[index])

    @property
    def shown(self):
        """The lines that hooks showed to the user."""
        lines = []
        for event in self.events:
            if event.get("subtype") == "informational":
                lines.append(event["content"])
            # A hook at session start has no event but its raw output.
            elif event.get("hook_event") == "SessionStart" and "systemMessage" in event.get("stdout", ""):
                lines.append(json.loads(event["stdout"])["systemMessage"])
        return lines

    @property
    def denied(self):
        """The tools whose calls were blocked, or would have needed a permission prompt."""
        return [denial["tool_name"] for denial in self._result["permission_denials"]]

    @property
    def session_id(self):
        return self._result["session_id"]

    @property
    def _result(self):
        return [event for event in self.events if event["type"] == "result"][-1]


@dataclass(frozen=True)
class Claude:
    """One user in one project. `config` holds the installed plugins and the transcripts."""

    executable: Path
    config: Path
    home: Path
    project: Path

    def run(self, prompt, replies=(), *, args=(), env=None):
        """Hold a new conversation, in which the model gives `replies`, one a turn."""
        with scripted_model(replies) as (url, requests):
            output = self.command(
                *("--print", "--output-format", "stream-json", "--verbose", *args),
                prompt=prompt,
                env={**(env or {}), "ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "for-the-scripted-model"},
            )
        return Conversation(requests, [json.loads(line) for line in output.split("\n") if line])

    def command(self, *args, prompt="", env=None):
        """The output of `claude ARGS`, which must succeed."""
        isolation = {"CLAUDE_CONFIG_DIR": str(self.config), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        env = machine.user_env(self.home) | (env or {}) | isolation
        return machine.run(self.executable, *args, input=prompt, cwd=self.project, env=env)

    def write(self, name, text):
        """Put a file, such as a record, in the project."""
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path
