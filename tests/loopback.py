"""A JSON API on loopback, in place of a service that cannot be had in a test."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def json_api(answer):
    """Yield the URL. `answer(path, headers, body)` returns a status and a value."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status, value = answer(self.path, self.headers, body)
            data = json.dumps(value).encode()
            self.send_response(status)
            for header in (
                ("Content-Type", "application/json"),
                ("Content-Length", len(data)),
                ("retry-after-ms", 1),
            ):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            """Keep the access log out of failure reports."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
