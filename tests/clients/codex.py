"""Drives the real Codex, with a scratch HOME, against a scripted Responses API on loopback."""

import json
import subprocess
import uuid
from dataclasses import dataclass
from pathlib import Path

from tests.clients.scripted import ScriptedModel
from tests.plugin import machine

SETTINGS = """\
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features = { apps = false, plugins = false, daemon_auto_start = false, daemon_updates = false }
model_providers.scripted = { name = "scripted", base_url = "http://127.0.0.1:PORT/v1" }
"""


def call(tool, namespace=None, /, **arguments):
    return {"type": "function_call", "name": tool, "namespace": namespace, "arguments": json.dumps(arguments)}


def patch(text):
    return {
        "type": "custom_tool_call",
        "name": "apply_patch",
        "input": f"*** Begin Patch\n{text}\n*** End Patch",
    }


def say(text):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


class Model(ScriptedModel):
    def events(self, item):
        item = {**(say(item) if isinstance(item, str) else item), "call_id": uuid.uuid4().hex}
        return [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "one"}},
        ]


@dataclass(frozen=True)
class Codex:
    executable: Path
    home: Path
    project: Path
    model: Model

    @property
    def env(self):
        return self.model.client_env(self.home)

    def command(self, *arguments):
        return machine.run(self.executable, *arguments, input="", cwd=self.project, env=self.env)

    def run(self, prompt, script=()):
        """For each turn, the text of what the model had not been sent before."""
        self.model.play(script)
        self.command("exec", "--strict-config", "--sandbox", "workspace-write", prompt)
        return self.model.news("input")

    def trust_hooks(self):
        """Save what /hooks saves when the user has reviewed them."""
        requests = {"initialize": {"clientInfo": {"name": "test", "version": "1"}}, "hooks/list": {}}
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        with subprocess.Popen(
            [self.executable, "app-server"], cwd=self.project, env=self.env, **options
        ) as app:
            for method, params in requests.items():
                print(
                    json.dumps({"id": method, "method": method, "params": params}), file=app.stdin, flush=True
                )
                answer = next(each for each in map(json.loads, app.stdout) if each.get("id") == method)
        (listed,) = answer["result"]["data"]
        assert listed["warnings"] + listed["errors"] == []
        with (self.home / ".codex/config.toml").open("a", encoding="utf-8") as settings:
            for hook in listed["hooks"]:
                settings.write(
                    f'[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n'
                )
