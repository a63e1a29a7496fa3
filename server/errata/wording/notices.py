"""What the hooks tell the user."""

from collections.abc import Sequence

from errata.records.display import excerpt, label, one_line
from errata.records.record import Problem, Record
from errata.report.reminders import MOST_COUNTED, Reminder
from errata.store.project import Project
from errata.wording.phrases import counted, problem_line


def saved_notice(record: Record, verb: str, undo: str) -> str:
    return f"Errata {verb} {label(record)} {one_line(record.title, 80)} (undo: {undo})"


def crowded_notice(left_out: int) -> str:
    return (
        f"Errata: the briefing has no room for {counted(left_out, 'standing rule')}."
        " Remove `always` from those that matter only at times."
    )


def reminder_notice(reminder: Reminder, report_command: str) -> str:
    news = []
    if record := reminder.repeated:
        news.append(f'"{one_line(record.pattern or record.title, 80)}" has kept coming back for weeks')
    if reminder.new_lessons:
        news.append(counted(reminder.new_lessons, "new lesson"))
    if reminder.unread:
        more = " or more" if reminder.unread == MOST_COUNTED else ""
        news.append(f"{counted(reminder.unread, 'conversation')}{more} not yet read for corrections")
    return f"Errata: {', and '.join(news)}. {report_command} finds the lightest fix."


def problems_notice(project: Project, problems: Sequence[Problem]) -> str:
    more = f" For {len(problems) - 1:,} more, run {project.settings.command} doctor" if problems[1:] else ""
    return f"Errata: {problem_line(project, problems[0])}.{more}"


def warning_notice(warning: str) -> str:
    return f"Errata: {excerpt(warning)}"


def failure_notice(reason: str, command: str) -> str:
    return f"Errata let this through unchecked: {excerpt(reason, 300).rstrip('.')}. See {command} doctor"
