"""OpenAI's Codex."""

from errata.clients.client import Client


class Codex(Client):
    name = "codex"
    # It takes any decision but a denial for a failed hook.
    can_ask = False
    can_approve = False
    delegates_by_prompt = True
