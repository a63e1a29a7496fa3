"""Adds the server to the settings of clients other than Claude Code."""
