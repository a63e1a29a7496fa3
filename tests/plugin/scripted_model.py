"""A Messages API on loopback that gives scripted replies and keeps the requests."""

import json
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def call(tool, /, **arguments):
    """A reply that calls a tool. The other replies are a string, and a list of blocks for one turn."""
    return {"type": "tool_use", "name": tool, "input": arguments}


def call_errata(tool, /, **arguments):
    return call(f"mcp__plugin_errata_errata__{tool}", **arguments)


def text_of(request):
    """The text of its messages: prompts, hook context and tool results."""
    return "\n".join(_strings(request["messages"]))


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


@contextmanager
def scripted_model(replies):
    """Yield the URL and the list of requests. Past the end of the script, the reply is "ok".

    The script may be a function, which makes the replies from the text of the first request.
    """
    requests = []

    def scripted():
        yield from replies(text_of(requests[0])) if callable(replies) else replies

    script = scripted()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.path.partition("?")[0] != "/v1/messages":
                self.send_error(404)
                return
            request, reply = json.loads(body), "ok"
            # A request without tools is the client's housekeeping, such as naming the session.
            if request.get("tools"):
                requests.append(request)
                reply = next(script, reply)
            events = _events(request["model"], reply if isinstance(reply, list) else [reply])
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(
                "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode()
            )

        def log_message(self, *_):
            """Keep the access log out of failure reports."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def _events(model, blocks):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    for index, block in enumerate(blocks):
        if isinstance(block, str):
            start, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": block}
        else:
            start = {**block, "id": f"toolu_{uuid.uuid4().hex[:24]}", "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "end_turn" if all(isinstance(block, str) for block in blocks) else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}
