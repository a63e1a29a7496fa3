"""Claude Code, where Errata is a plugin."""

from errata.clients.claude_transcripts import ClaudeTranscript
from errata.clients.client import Client
from errata.clients.event import Event, Outcome, shaped


class ClaudeCode(Client):
    name = "claude-code"
    title = "Claude Code"
    mcp_names = ("claude-code",)
    calls_hook_tool = True
    has_plugin = True
    reports_failed_commands = True
    has_slash_commands = True
    instruction_files = (
        "CLAUDE.md or AGENTS.md",
        ".claude/CLAUDE.md",
        "CLAUDE.local.md",
        "~/.claude/CLAUDE.md",
        "**/CLAUDE.md",
        "**/.claude/rules/**",
        "~/.claude/projects/*/memory/MEMORY.md",
    )
    transcripts = ClaudeTranscript

    def outcome(self, event: Event) -> Outcome:
        if "command" not in event.tool_input or event.tool_name.startswith("mcp__"):
            return Outcome(event.tool_response, succeeded=True)
        response = shaped(event.tool_response, {})
        streams = (shaped(response.get(name), "") for name in ("stdout", "stderr"))
        output = "\n".join(filter(None, streams)) if response else event.tool_response
        # A command that outlasts its time limit is moved to the background.
        in_background = event.tool_input.get("run_in_background") or response.get("backgroundTaskId")
        if in_background or event.tool_name == "Monitor":
            return Outcome(output, is_background=True)
        # Status 1 passes for success when the last command is one like `grep`, and is then explained.
        failed = any(map(response.get, ("exitMeaning", "returnCodeInterpretation", "interrupted")))
        return Outcome(output, not failed, output_file=shaped(response.get("persistedOutputPath"), ""))
