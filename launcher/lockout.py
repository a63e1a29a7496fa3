"""Tells the user when the client is refusing to start the server, as it does after a failed start."""

import json
import os
import time
from pathlib import Path

from launcher import RECONNECT, SERVER

LOCKOUT_SECONDS = 15 * 60


def announce() -> None:
    config = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    try:
        failures = json.loads((config / "mcp-needs-auth-cache.json").read_bytes())
        age = time.time() - failures[SERVER]["timestamp"] / 1000
    except (OSError, ValueError, LookupError, TypeError):
        return  # The file is the client's own, and its shape is not promised.
    if age < LOCKOUT_SECONDS:
        line = f"Errata's last start failed, so Claude Code may leave it off. To connect it, run {RECONNECT}"
        print(json.dumps({"systemMessage": line}))
