"""What a person wrote, among the messages that reach an agent as prompts."""

import re

_NOTIFICATION = re.compile(
    r"<(?:task-notification|system-reminder|local-command-\w+|bash-\w+|(?:teammate|agent)-message|tick|channel)[\s>]"
    r"|\[Request interrupted|This session is being continued from|Stop hook feedback:"
    r"|Caveat: The messages below|Operation stopped by hook|The user wants to clarify these questions"
)
# What a client, or an app that hosts one, puts around a prompt: `system_instruction`, `ide_selection`.
_HOST_TAG = r"(?:ide|system)[_-][\w-]{1,40}|[\w-]{1,40}[_-](?:instructions?|context|reminder|metadata|hook)"
_HOST_BLOCK = re.compile(rf"(?m)(?:^|(?<=>))[ \t]*<({_HOST_TAG})(?: [^<>\n]{{0,200}})?>")
_PASTE = re.compile(r"(?s)<pasted_content(?: [^<>]{0,200})?>.*?(?:</pasted_content[^<>]{0,200}>|\Z)")
_ATTACHMENT = re.compile(r"\[(?:Image|Pasted text)(?: #\d|: )[^\[\]\n]{0,300}\]")
# Requests that a button or a command sends in the user's name.
_CANNED_OPENING = re.compile(
    r"Implement the following plan:|Base directory for this skill:|The user likes the current state"
    r"|Your task is to create a detailed summary|Unknown (?:skill|slash command):"
    r"|Resolve any existing merge conflicts|Fix the failing CI actions\."
)
_CANNED_WHOLE = re.compile(
    r"(?:Create a (?:draft )?PR|Commit and push all changes|Continue from where you left off"
    r"|Please review the changes in this workspace|Tool loaded|Warmup)\.?"
)
_SLASH_COMMAND = re.compile(r"/([\w:.-]+)(?:\s+|$)")
_DIALOG_REPLY = re.compile(
    r"To tell you how to proceed, the user said:\n|The user provided the following reason for the rejection:"
)


def typed(prompt: str) -> str:
    """What the agent is asked, without the blocks that a host adds. Nothing, for a notification."""
    text = _without_host_blocks(prompt).strip()
    return "" if _NOTIFICATION.match(text) else text


def own_words(request: str) -> str:
    """Of what `typed` gives, the part that can be a correction: nothing pasted, and nothing canned."""
    text = _ATTACHMENT.sub("", _PASTE.sub("\n", request)).strip()
    if _CANNED_OPENING.match(text) or _CANNED_WHOLE.fullmatch(text):
        return ""
    return text


def slash_command(text: str) -> tuple[str, str]:
    """The command's name, if the text starts with one, and the rest."""
    found = _SLASH_COMMAND.match(text)
    return (found[1], text[found.end() :]) if found else ("", text)


def dialog_reply(tool_response: str) -> str:
    """What the user typed when they turned a tool call down."""
    # A file or a web page may quote the same words.
    if not tool_response.startswith("The user doesn't want to"):
        return ""
    marker = _DIALOG_REPLY.search(tool_response)
    return typed(tool_response[marker.end() :]) if marker else ""


def _without_host_blocks(prompt: str) -> str:
    kept = []
    position = 0
    while opening := _HOST_BLOCK.search(prompt, position):
        closing = f"</{opening[1]}>"
        end = prompt.find(closing, opening.end())
        if end < 0:
            break
        kept.append(prompt[position : opening.start()])
        position = end + len(closing)
    return "".join(kept) + prompt[position:]
