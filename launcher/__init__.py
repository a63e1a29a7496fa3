"""Installs and starts the plugin's server. It runs before any dependency exists: standard library only."""

SERVER = "plugin:errata:errata"
RECONNECT = f"/mcp reconnect {SERVER}"
