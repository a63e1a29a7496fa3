"""Drives the real Gemini CLI, with a scratch HOME, against a scripted Gemini API on loopback."""

from dataclasses import dataclass
from pathlib import Path

from tests.clients.scripted import ScriptedModel
from tests.plugin import machine

SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
    "tools": {"useRipgrep": False},
    "model": {"name": "gemini-2.5-pro"},
}


def call(tool, /, **arguments):
    return {"functionCall": {"name": tool, "args": arguments}}


class Model(ScriptedModel):
    def events(self, item):
        content = {"role": "model", "parts": [{"text": item} if isinstance(item, str) else item]}
        return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


@dataclass(frozen=True)
class Gemini:
    executable: Path
    home: Path
    project: Path
    model: Model

    def run(self, prompt, script=(), *options):
        """For each turn, the text of what the model had not been sent before."""
        self.model.play(script)
        env = self.model.client_env(self.home) | {
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_API_KEY": "for-the-scripted-model",
            # Or it would start a second Node.js, with a larger heap.
            "GEMINI_CLI_NO_RELAUNCH": "1",
        }
        command = (self.executable, "--approval-mode", "yolo", *options, "--prompt", prompt)
        machine.run(*command, input="", cwd=self.project, env=env)
        return self.model.news("contents")
