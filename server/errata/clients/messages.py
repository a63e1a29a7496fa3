"""What a person typed, among the messages that reach an agent as prompts."""

import re

_FROM_A_MACHINE = re.compile(
    r"<(?:task-notification|system-reminder|local-command-\w+|bash-\w+|(?:teammate|agent)-message|tick|channel)[\s>]"
    r"|\[Request interrupted|This session is being continued from|Stop hook feedback:"
    r"|Caveat: The messages below"
)
# The client puts these in front of what was typed.
_PREAMBLE = re.compile(r"(?s)\s*<(ide_\w+|system-reminder)>.*?</\1>")
_SLASH_COMMAND = re.compile(r"/([\w:.-]+)(?:\s+|$)")


def typed(prompt: str) -> str:
    """The person's own words, or nothing."""
    start = 0
    while preamble := _PREAMBLE.match(prompt, start):
        start = preamble.end()
    text = prompt[start:].strip()
    return "" if _FROM_A_MACHINE.match(text) else text


def slash_command(text: str) -> tuple[str, str]:
    """The command's name, if the text starts with one, and the rest."""
    found = _SLASH_COMMAND.match(text)
    return (found[1], text[found.end() :]) if found else ("", text)


def dialog_reply(tool_response: str) -> str:
    """What the user typed when they turned a tool call down."""
    head, marker, reply = tool_response.partition("To tell you how to proceed, the user said:\n")
    # A file or a web page may quote the same words.
    return typed(reply) if marker and head.startswith("The user doesn't want to") else ""
