"""What is said unasked, to the agent and to the user, and the phrases that tools and commands share."""

from collections.abc import Iterable, Sequence

from errata.insight.reminders import Reminder
from errata.memory import Saved
from errata.records.display import excerpt, label, one_line
from errata.records.masking import MASK
from errata.records.project import Project
from errata.records.record import Problem, Record
from errata.session.briefing import Briefing
from errata.session.conversation import Delivery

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


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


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


def saved_lines(project: Project, saved: Saved) -> list[str]:
    """How every answer about a saved record begins."""
    record = saved.record
    if saved.repeat:
        verdict = "already says this, so nothing new was written"
    else:
        verdict = "updated; the earlier version is in the trash" if saved.replaced else "saved"
    lines = [f"{label(record)} {one_line(project.shown(record.file))}: {verdict}."]
    if not (project.root or saved.repeat or saved.replaced):
        reach = f"the project {one_line(record.project)}" if record.project else "every project"
        lines.append(f"There is no project folder here, so it is kept centrally and applies to {reach}.")
    if saved.masked:
        lines.append(f"What looked like a secret was masked as {MASK}.")
    return lines


def saved_notice(record: Record, verb: str, undo: str) -> str:
    return f"Errata {verb} {label(record)} {one_line(record.title, 80)} (undo: {undo})"


def crowded_notice(left_out: int) -> str:
    return (
        f"Errata: the briefing has no room for {counted(left_out, 'standing rule')}."
        " Remove `always` from those that matter only at times."
    )


def reminder_notice(reminder: Reminder) -> str:
    if record := reminder.repeated:
        news = f'"{one_line(record.pattern or record.title, 80)}" has kept coming back for weeks'
    else:
        news = f"{reminder.new_lessons:,} new lessons"
    return f"Errata: {news}. /errata:report finds the lightest fix."


def problem_line(project: Project, problem: Problem) -> str:
    return one_line(f"{project.shown(problem.file)}:{problem.line}: ") + f" {excerpt(problem.message)}"


def problems_notice(project: Project, problems: Sequence[Problem]) -> str:
    more = f" For {len(problems) - 1:,} more, run {project.settings.command} doctor" if problems[1:] else ""
    return f"Errata: {problem_line(project, problems[0])}.{more}"


def warning_notice(warning: str) -> str:
    return f"Errata: {excerpt(warning)}"


def failure_notice(reason: str, command: str) -> str:
    return f"Errata let this through unchecked: {excerpt(reason, 300).rstrip('.')}. See {command} doctor"
