"""Claude Code, where Errata is a plugin."""

from errata.clients.claude_transcripts import ClaudeTranscript
from errata.clients.client import Client


class ClaudeCode(Client):
    name = "claude-code"
    has_slash_commands = True
    transcripts = ClaudeTranscript
