"""What the agent is told unasked."""

from collections.abc import Iterable, Sequence

from errata.records.display import excerpt, gist, label, one_line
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
_AFTER_ACTION = "Check what you just did against these earlier corrections, and mend it if it breaks one:"
_MOST_FILES = 12
# The most that the words around the records can take.
BRIEFING_OVERHEAD = len(WHEN_TO_RECORD + STANDING + _OTHERS) + 170
PROMPT_OVERHEAD = len(_MAY_APPLY) + 25
FILE_OVERHEAD = 220
HOLD_OVERHEAD = 400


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
    lines = listing(f"Records for {excerpt(path, 100)}:", deliveries)
    if lines and left_out:
        lines.append(f"Left out: {left_out:,} more; find_rules with current_file finds them.")
    return lines


def with_failure(deliveries: Sequence[Delivery]) -> list[str]:
    return listing(_AFTER_FAILURE, deliveries)


def after_action(deliveries: Sequence[Delivery]) -> list[str]:
    return listing(_AFTER_ACTION, deliveries)


def held(command: str, deliveries: Sequence[Delivery], left_out: int) -> str:
    heading = f"Errata holds `{one_line(command, 60)}` once, since after it these would come too late:"
    lines = listing(heading, deliveries)
    if left_out:
        lines.append(f"Left out: {left_out:,} more.")
    lines.append("Do what they still ask for, if anything. Then make the call again, and it will pass.")
    return framed(lines)


def review(deliveries: Sequence[Delivery], files: Sequence[str]) -> str:
    lines = listing(
        "Before you stop, look once at this turn's work with these corrections in mind:", deliveries
    )
    if files:
        names = [one_line(file, 100) for file in files[:_MOST_FILES]]
        if len(files) > _MOST_FILES:
            names.append(f"and {len(files) - _MOST_FILES:,} more")
        lines.append(f"You changed: {', '.join(names)}")
    lines.append(
        "Mend what breaks one. If nothing does, say so in a few words, and do not repeat your answer."
    )
    return framed(lines)


def held_notice(command: str, deliveries: Sequence[Delivery]) -> str:
    return f"Errata held `{one_line(command, 60)}` once, for {_named(deliveries)}"


def review_notice(deliveries: Sequence[Delivery]) -> str:
    return f"Errata asked for a look at the work, for {_named(deliveries)}"


def _named(deliveries: Sequence[Delivery]) -> str:
    first = deliveries[0].record
    others = f" and {len(deliveries) - 1:,} more" if len(deliveries) > 1 else ""
    return f"{label(first)} {gist(first, 80)}{others}"
