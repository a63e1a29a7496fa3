"""Drives the real Codex, with a scratch HOME, against a scripted Responses API on loopback."""

import json
import subprocess
import threading
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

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


class Model(HTTPServer):
    """Gives the `script`, an item a turn and then "ok", and keeps what each turn `sent`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Turn)
        self.script, self.sent = iter(()), []
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()


class _Turn(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.sent.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"])
        item = {**next(self.server.script, say("ok")), "call_id": uuid.uuid4().hex}
        self.send_response(200)
        self.end_headers()
        for kind, data in [("output_item.done", {"item": item}), ("completed", {"response": {"id": "one"}})]:
            self.wfile.write(f"data: {json.dumps({'type': f'response.{kind}', **data})}\n\n".encode())

    def log_message(self, *_):
        """Failure reports need no access log."""


@dataclass(frozen=True)
class Codex:
    executable: Path
    home: Path
    project: Path
    model: Model

    @property
    def env(self):
        # Whatever else it might fetch ends at the scripted model too.
        proxy = f"http://127.0.0.1:{self.model.server_port}"
        env = {
            name: value for name, value in machine.node_env(self.home).items() if "PROXY" not in name.upper()
        }
        return env | {"HTTPS_PROXY": proxy, "HTTP_PROXY": proxy, "NO_PROXY": "127.0.0.1"}

    def command(self, *arguments):
        return machine.run(self.executable, *arguments, input="", cwd=self.project, env=self.env)

    def run(self, prompt, script=()):
        """For each turn, the text of what the model had not been sent before."""
        self.model.script, self.model.sent = iter(script), []
        self.command("exec", "--strict-config", "--sandbox", "workspace-write", prompt)
        sent = self.model.sent
        return [
            json.dumps([item for item in now if item not in before], ensure_ascii=False)
            for before, now in zip([[], *sent], sent, strict=False)
        ]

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
