"""A scripted model on loopback, for the real clients other than Claude Code."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.plugin import machine


class ScriptedModel(ThreadingHTTPServer):
    """Gives the `script`, an item a turn, and keeps the `requests`. A subclass speaks one API."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Turn)
        self.script, self.requests = iter(()), []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def events(self, item):
        """The server-sent events that give one item of the script."""
        raise NotImplementedError

    def play(self, script):
        self.script, self.requests = iter(script), []

    def news(self, key):
        """For each turn, the text of the messages under `key` that the model had not been sent before."""
        sent = [request[key] for request in self.requests]
        return [
            json.dumps([message for message in now if message not in before], ensure_ascii=False)
            for before, now in zip([[], *sent], sent, strict=False)
        ]

    def client_env(self, home):
        """Whatever else the client might fetch ends here too, and is refused."""
        env = {name: value for name, value in machine.node_env(home).items() if "PROXY" not in name.upper()}
        return env | {"HTTPS_PROXY": self.url, "HTTP_PROXY": self.url, "NO_PROXY": "127.0.0.1"}


class _Turn(BaseHTTPRequestHandler):
    def do_POST(self):
        request, item = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), "ok"
        # A request without tools is the client's housekeeping.
        if request.get("tools"):
            self.server.requests.append(request)
            item = next(self.server.script, item)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in self.server.events(item):
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        """Failure reports need no access log."""
