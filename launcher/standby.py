"""A minimal MCP server that stands in while Errata is not installed, and tells the user so.

Exiting or staying silent would make the client lock the server out for 15 minutes, without a word of why.
"""

import json
import sys
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

HOOK = {"name": "hook", "inputSchema": {"type": "object"}, "_meta": {"ui": {"visibility": ["app"]}}}


def serve(status: Callable[[], str]) -> None:
    """Answer each prompt's hook with `status()`, until the client hangs up."""
    for line in sys.stdin.buffer:
        request = json.loads(line) if line.strip() else {}
        if "id" in request and "method" in request:
            answer = _answer(request["method"], request.get("params") or {}, status)
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)


def _answer(method: str, params: Json, status: Callable[[], str]) -> Json:
    result: Json
    match method:
        case "initialize":
            result = {
                "protocolVersion": params["protocolVersion"],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "errata", "version": "standby"},
            }
        case "ping":
            result = {}
        case "tools/list":
            result = {"tools": [HOOK]}
        case "tools/call":
            is_prompt = params.get("arguments", {}).get("hook_event_name") == "UserPromptSubmit"
            output = {"systemMessage": status()} if is_prompt else {}
            result = {"content": [{"type": "text", "text": json.dumps(output)}]}
        case _:
            return {"error": {"code": -32601, "message": "Method not found"}}
    return {"result": result}
