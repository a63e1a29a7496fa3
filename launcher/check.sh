#!/bin/sh
# Once per session: says what a server that never started cannot say for itself.

say() {
    printf '{"systemMessage": "%s"}\n' "$1"
}

if ! command -v uv >/dev/null 2>&1; then
    case "$OS" in
        Windows_NT) install="winget install astral-sh.uv" ;;
        *) install="curl -LsSf https://astral.sh/uv/install.sh | sh" ;;
    esac
    say "Errata needs uv. Install it with \`$install\`, then start Claude Code in a new terminal."
    exit 0
fi

# The server's own command line (plugin.json). If uv has to download a Python and the client gives up on the
# server meanwhile, the download still finishes here.
unset UV_BUILD_CONSTRAINT UV_CONSTRAINT UV_OVERRIDE
uv tool run --quiet --no-env-file --directory "$CLAUDE_PLUGIN_ROOT" --project . --python ">=3.11,<3.15" \
    python -BES -m launcher check ||
    say "Errata could not get a Python from uv. Run \`uv python install 3.13\`, then /mcp reconnect plugin:errata:errata"
