"""The made-up shop of both demos, and an agent that works there through the real tools and hooks."""

from dataclasses import dataclass
from typing import Any

from errata.hooks.runner import Hooks
from errata.memory import Memory
from errata.tools import TOOLS


@dataclass(frozen=True)
class CannedDraft:
    """A reply that the agent wrote, and what the shop's owner would say to it."""

    topic: str
    fact: str
    """What the owner knows, and the agent does not."""
    customer: str
    text: str
    task: str
    when: tuple[str, ...]
    correction: str
    reason: str


SHIPPING = CannedDraft(
    topic="Shipping",
    fact="You pour each candle to order, which takes about a week.",
    customer="When will my candles get here?",
    text="Your order will arrive in 2 days.",
    task="A customer asks how long shipping takes",
    when=("when will my order arrive", "how long is delivery", "can I get it by Monday"),
    correction="We pour to order, so candles ship in 5 to 7 working days.",
    reason="Never promise a delivery date",
)
GIFT_WRAP = CannedDraft(
    topic="Gift wrap",
    fact="You have no gift wrap, but you gladly write a card.",
    customer="It is for my mother's birthday. Can you wrap it?",
    text="Of course, gift wrap is free!",
    task="A customer asks for gift wrap",
    when=("can you wrap it as a present", "gift options"),
    correction="We do not wrap, but we would love to add a handwritten card.",
    reason="We have no gift wrap. Offer a handwritten card",
)
CRACKED_JAR = CannedDraft(
    topic="A cracked jar",
    fact="You replace what breaks, and ask for no proof.",
    customer="My lavender candle came with a crack in the jar.",
    text="I am sorry about that. A new one is on its way.",
    task="A jar arrived cracked",
    when=("damaged order", "broken candle"),
    correction="I am sorry about that. We will pour you a new one today.",
    reason="Apologise once and send a new one, with no photo asked",
)
DRAFTS = (SHIPPING, GIFT_WRAP, CRACKED_JAR)

QUESTIONS = (
    "How long does shipping take? I need my order by Friday.",
    "Could you gift wrap it? It is a present.",
    "Is your soy wax vegan?",
)
STANDING_RULE = {"rule": "No exclamation marks in replies to customers"}
PNPM_RULE = {
    "title": "Use pnpm, never npm",
    "why": "npm writes a second lock file.",
    "checks": {
        "target": "command",
        "forbid": r"^npm (install|i|add)\b",
        "catches": "npm i x",
        "allows": "pnpm add x",
    },
}
LESSON = {
    "category": "misunderstanding",
    "lesson": "Keep prices in whole cents, never in floats",
    "pattern": "float prices",
}


@dataclass(frozen=True)
class Told:
    """A hook's answer."""

    text: str
    """What the agent reads."""
    permission: str
    notice: str
    """What the user reads."""


class Agent:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._hooks = Hooks(memory)

    def call(self, tool: str, **arguments: Any) -> str:
        return TOOLS[tool].call(self._memory, arguments)

    def record(self, draft: CannedDraft, decision: str, *, reason: str, correction: str = "") -> str:
        return self.call(
            "record_decision",
            task=draft.task,
            decision=decision,
            draft=draft.text,
            corrected_text=correction,
            reason=reason,
            when=list(draft.when),
        )

    def hook(self, name: str, session: str = "demo", **fields: Any) -> Told:
        answer = self._hooks.answer({"hook_event_name": name, "session_id": session, **fields})
        specific = answer.get("hookSpecificOutput", {})
        return Told(
            text=specific.get("permissionDecisionReason") or specific.get("additionalContext", ""),
            permission=specific.get("permissionDecision", ""),
            notice=answer.get("systemMessage", ""),
        )
