"""The hook command: `relay.py CLIENT FOLDER`. It hands the event to a running server, or answers by itself.

A client starts it for every event, so it runs without `site` and imports next to nothing. Each server has
a note in FOLDER, which only this user can read; `server/channel.py` is the other end.
"""

import _socket
import os
import sys

# A server that is suspended or stuck does not say its password.
_SECONDS_TO_GREET = 1.0
# It gives up on an event after 15 seconds.
_SECONDS_TO_ANSWER = 17.0


def installation() -> bytes:
    """Differs between copies of Errata, and after an upgrade."""
    file = os.path.join(os.path.dirname(os.path.realpath(__file__)), "version.py")
    return os.fsencode(f"{file} {os.stat(file).st_mtime_ns}")


def connect(address: bytes) -> _socket.socket:
    """To a socket's file or, on Windows, to a port on loopback."""
    connection = _socket.socket(_socket.AF_INET if address.isdigit() else _socket.AF_UNIX)
    try:
        connection.settimeout(_SECONDS_TO_GREET)
        connection.connect((b"127.0.0.1", int(address)) if address.isdigit() else address)
    except OSError:
        connection.close()
        raise
    return connection


def _from_a_server(client: str, folder: str, event: bytes) -> bytes:
    project = os.path.realpath(os.environ.get("CLAUDE_PROJECT_DIR") or ".")
    variables = [f"{name}={os.environ[name]}" for name in os.environ if name.startswith("ERRATA_")]
    request = os.fsencode("\0".join([client, project, *variables])) + b"\0\0" + event
    for name in sorted(os.listdir(folder) if os.path.isdir(folder) else (), reverse=True):
        try:
            if name.endswith(".note") and (answer := _ask(os.path.join(folder, name), project, request)):
                return answer
        except (OSError, ValueError):
            continue
    return b""


def _ask(note: str, project: str, request: bytes) -> bytes:
    with open(note, "rb") as file:
        installed, root, address, knock, password = file.read().split(b"\0")
    if installed != installation() or not os.fsencode(project).startswith(root):
        return b""
    connection = connect(address)
    try:
        # Whoever has taken a dead server's address does not know the password, and is sent no event.
        connection.sendall(knock)
        if connection.recv(len(password)) != password:
            return b""
        connection.settimeout(_SECONDS_TO_ANSWER)
        connection.sendall(request)
        connection.shutdown(_socket.SHUT_WR)
        answer = b""
        while chunk := connection.recv(1 << 16):
            answer += chunk
    finally:
        connection.close()
    return answer if answer.endswith(b"\n") else b""


def _alone(client: str, event: bytes) -> bytes:
    import importlib
    import site

    site.main()
    # By name, since the layers import this module and it stands outside them.
    answer = importlib.import_module("errata.hooks.command").answer_alone(
        client, event.decode(errors="replace")
    )
    return f"{answer}\n".encode(errors="replace")


def main() -> None:
    try:
        client, folder = sys.argv[1:]
        event = sys.stdin.buffer.read()
        sys.stdout.buffer.write(_from_a_server(client, folder, event) or _alone(client, event))
    except Exception as error:
        import json

        print(json.dumps({"systemMessage": f"Errata let this through unchecked: {error!r}"}))
    sys.stdout.flush()
    # Any other status may deny the call. Nor is there anything to wait for or to tidy.
    os._exit(0)


if __name__ == "__main__":
    main()
