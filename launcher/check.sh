#!/bin/sh
# Once per session: says what a server that never started cannot say for itself.

say() {
    printf '{"systemMessage": "%s"}\n' "$1"
}

if ! command -v uv >/dev/null 2>&1; then
    for folder in .local/bin .cargo/bin; do
        if [ -x "$HOME/$folder/uv" ] || [ -x "$HOME/$folder/uv.exe" ]; then
            say "Errata needs uv, which is in ~/$folder but not on Claude Code's PATH. Add that folder, then start Claude Code in a new terminal."
            exit 0
        fi
    done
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
    python -BES -m launcher check && exit 0

again="then /mcp reconnect plugin:errata:errata"
case "$(uv --version) " in
    "uv 0."[0-5].* | "uv 0.6."[0-9]" "*) say "Errata needs uv 0.6.10 or later. Run \`uv self update\`, $again" ;;
    *) say "Errata could not get a Python from uv. Run \`uv python install 3.13\`, $again" ;;
esac
