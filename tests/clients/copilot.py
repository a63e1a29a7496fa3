"""Drives the real Copilot CLI, offline and with a scratch HOME, against a scripted chat API on loopback."""

import json
import uuid
from dataclasses import dataclass
from pathlib import Path

from tests.clients.scripted import ScriptedModel
from tests.plugin import machine


def call(tool, /, **arguments):
    return {"name": tool, "arguments": json.dumps(arguments)}


class Model(ScriptedModel):
    def events(self, item):
        if isinstance(item, str):
            delta, reason = {"content": item}, "stop"
        else:
            made = {"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": item}
            delta, reason = {"tool_calls": [made]}, "tool_calls"
        choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": reason}
        return [{"id": "one", "object": "chat.completion.chunk", "model": "scripted", "choices": [choice]}]


@dataclass(frozen=True)
class Copilot:
    executable: Path
    home: Path
    project: Path
    model: Model

    def run(self, prompt, script=(), *options):
        """For each turn, the text of what the model had not been sent before."""
        self.model.play(script)
        env = self.model.client_env(self.home) | {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_MODEL": "scripted",
        }
        command = (self.executable, "--allow-all-tools", *options, "--prompt", prompt)
        machine.run(*command, input="", cwd=self.project, env=env)
        return self.model.news("messages")
