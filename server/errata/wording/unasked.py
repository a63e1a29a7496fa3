"""What the agent is told unasked."""

from collections.abc import Iterable, Sequence

from errata.records.display import one_line
from errata.session.briefing import Briefing
from errata.session.deliveries import Delivery
from errata.wording.phrases import counted

WHEN_TO_RECORD = (
    "Errata keeps this user's corrections between conversations. Record one, unasked, when the user corrects"
    " or redoes your result (record_decision for a draft, else log), declares a future rule (add_rule), a"
    " tool fails and you work around it, or the same manual work comes again (log). No reusable one-sentence"
    " lesson, no record."
)
INSTRUCTIONS = (
    f"{WHEN_TO_RECORD} Before a task, call recall_corrections, unless an <errata> block has come with the"
    " prompt. Follow the records that apply; what the user says now comes first. search(id) shows a record in"
    " full. Write placeholders in place of people's names and addresses."
)

NUDGE = (
    "The user's message may be a correction or a rule. If it holds a reusable lesson, record it"
    " (add_rule, log or record_decision), then go on."
)
STANDING = "Standing rules, to follow always:"
_OTHERS = "Other records, to follow where they apply (search(id) shows one in full):"
_MAY_APPLY = "Earlier corrections; follow those that apply:"
_AFTER_FAILURE = "A failure like this one was seen before:"
# The most that the words around the records can take.
BRIEFING_OVERHEAD = len(WHEN_TO_RECORD + STANDING + _OTHERS) + 170
PROMPT_OVERHEAD = len(_MAY_APPLY) + 25
FILE_OVERHEAD = 220


def framed(parts: Iterable[str]) -> str:
    """No record can close this frame: `display` takes the tag out of their text."""
    return "\n".join(("<errata>", *parts, "</errata>"))


def listing(heading: str, deliveries: Sequence[Delivery]) -> list[str]:
    return [heading, *(delivery.text for delivery in deliveries)] if deliveries else []


def briefing(chosen: Briefing) -> list[str]:
    lines = [WHEN_TO_RECORD, *listing(STANDING, chosen.standing), *listing(_OTHERS, chosen.others)]
    counts = ((chosen.standing_left_out, "more standing rule"), (chosen.others_left_out, "more record"))
    if left_out := " and ".join(counted(*count) for count in counts if count[0]):
        lines.append(f"Left out: {left_out}; recall_corrections finds them.")
    return lines


def with_prompt(deliveries: Sequence[Delivery]) -> list[str]:
    return listing(_MAY_APPLY, deliveries)


def with_file(path: str, deliveries: Sequence[Delivery], left_out: int) -> list[str]:
    lines = listing(f"Records for {one_line(path, 100)}:", deliveries)
    if lines and left_out:
        lines.append(f"Left out: {left_out:,} more; find_rules with current_file finds them.")
    return lines


def with_failure(deliveries: Sequence[Delivery]) -> list[str]:
    return listing(_AFTER_FAILURE, deliveries)
