"""Whether a message reads as a correction, or a rule for the future. It only proposes: the agent decides."""

import math

from errata.learning import regression
from errata.learning.cues import cues
from errata.learning.sentences import sentences

_FOR_A_CUE = 1.5
_WORTH_LISTING = 0.5
# A nudge costs the agent's attention, and the user a record that nobody wanted.
_WORTH_A_NUDGE = 1.25
_SENTENCES_AT_EACH_END = 12


def score(message: str) -> float:
    """The higher, the likelier."""
    said = sentences(message)
    if not said:
        return -math.inf
    if len(said) > 2 * _SENTENCES_AT_EACH_END:
        said = said[:_SENTENCES_AT_EACH_END] + said[-_SENTENCES_AT_EACH_END:]
    model = regression.trained()
    # Feedback may be one sentence of many. Each is one more chance to be wrong, so the bar rises.
    chances = math.log(len(said))
    wording = model.score(" ".join(said))
    if len(said) > 1:
        wording = max(wording, max(map(model.score, said)) - 0.8 * chances)
    kinds = set().union(*map(cues, said))
    return wording + _FOR_A_CUE * (len(kinds) - 0.5 * chances)


def is_feedback(message: str) -> bool:
    return score(message) > _WORTH_LISTING


def deserves_a_nudge(message: str) -> bool:
    return score(message) > _WORTH_A_NUDGE
