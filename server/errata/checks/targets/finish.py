"""`finish`: what must have been done, after a change, before the agent ends its turn."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from errata.budget import Budget
from errata.checks.action import Action, Subject
from errata.checks.check import Check, Finding
from errata.checks.keys import Keys
from errata.checks.prose import without_inline_code
from errata.checks.requirements import Requiring

_ASKS = re.compile(
    r"""(?ix) [?？؟](?!\w) | \blet\ me\ know\ (?:which|what|where|whether|how|when|once)\b
    | \bplease\ (?:tell|confirm|choose|pick|clarify|provide|decide|specify)\b
    | \b(?:I\ need|waiting\ (?:for|on))\ (?:your|you\ to|to\ know)\b"""
)
# A question may be followed by a list of choices.
_CLOSING = 2000


@dataclass(frozen=True)
class FinishTarget(Requiring):
    name = "finish"
    keys = ("require", "require_change", "unless")

    @classmethod
    def read(cls, keys: Keys) -> Self:
        require, require_change = cls.requirements(keys)
        return cls(require and replace(require, unless=keys.pattern("unless")), require_change)

    def looks_at(self, action: Action) -> bool:
        return action.ends_turn or bool(action.diff)

    def findings(self, check: Check, action: Action, budget: Budget) -> Iterator[Finding]:
        history = action.history
        if history is None:
            yield from self.findings_in_diff(check, action)
            return
        # A turn that leaves the files as they were is not asked for an earlier turn's debt.
        in_turn = list(filter(check.covers, history.changed_in_turn()))
        if not in_turn:
            return
        subject = Subject(in_turn[-1], in_turn[-1])
        changed = list(filter(check.covers, history.changed()))
        if self.require and changed and (result := history.result(check.key, changed)) != "passed":
            phrase = "{path} was changed, and {wanted} has not succeeded since"
            yield Finding(check, subject, self.unmet(check, phrase, result), once=_needs_an_answer(action))
        elif path := self.lacks_companion(check, changed, [*history.changed(), *history.scratch]):
            yield Finding(check, subject, self.companion("", path), once=_needs_an_answer(action))


def _needs_an_answer(action: Action) -> bool:
    """Whether the agent may be in mid-task, and waiting for the user."""
    return bool(_ASKS.search(without_inline_code(action.reply[-_CLOSING:])))
