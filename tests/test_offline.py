"""With default settings and the model on disk, nothing leaves the machine."""

import json
import subprocess
import sys

import psutil

# The audit hook sees every socket that Python code opens; the kernel's list shows those of native code.
WATCHED = """
import os, sys
seen = []
def audit(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        seen.append(event)
sys.addaudithook(audit)
leave = os._exit
def report(code):
    extras = {"openai", "psycopg", "qdrant_client", "errata.library"} & {*sys.modules}
    print("seen:", seen, sorted(extras), file=sys.stderr, flush=True)
    leave(code)
os._exit = report
from errata.cli import main
report(main(sys.argv[1:]))
"""


def test_the_server_and_the_commands_open_no_connection_and_import_no_extra(
    minilm, project, home, monkeypatch
):
    # This process has set the two switches already, and onnxruntime keeps quiet by itself in CI.
    for name in ("ERRATA_MODEL", "ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "CI", "GITHUB_ACTIONS"):
        monkeypatch.delenv(name, raising=False)
    calls = [
        ("log", {"category": "environment", "lesson": "Start the database", "lesson_anonymized": "x"}),
        ("hook", {"hook_event_name": "UserPromptSubmit", "prompt": "postgres refuses connections"}),
        ("report", {}),
    ]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    requests = [("initialize", hello), ("tools/list", {})]
    requests += [("tools/call", {"name": name, "arguments": arguments}) for name, arguments in calls]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", WATCHED, "serve"], encoding="utf-8", **pipes) as server:
        for method, params in requests:
            print(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
                file=server.stdin,
                flush=True,
            )
            assert not json.loads(server.stdout.readline())["result"].get("isError")
        assert psutil.Process(server.pid).net_connections("inet") == []
        assert server.communicate()[1].endswith("seen: [] []\n")
    for command in (["recall", "database"], ["index"], ["doctor"], ["demo"]):
        done = subprocess.run(
            [sys.executable, "-uc", WATCHED, *command], capture_output=True, encoding="utf-8", check=True
        )
        assert done.stderr.endswith("seen: [] []\n")
    assert "Recall uses" in done.stdout
    # Telemetry in native code is sent later, but its device id and its queue are written at once.
    files = [path.relative_to(home).as_posix() for path in home.rglob("*") if path.is_file()]
    assert [file for file in files if "errata/" not in file] == []
