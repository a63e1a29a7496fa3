"""No rule goes off or on in silence: the user hears of it at the first event that can see it."""

from pathlib import Path

from errata.errors import ErrataError
from errata.hooks.hook import Hook
from errata.session import lapses, pulls
from errata.store import tracked
from errata.wording import announcements, notices


def announce(hook: Hook) -> None:
    try:
        hook.project.require_present()
    except ErrataError as error:
        hook.reply.tell_once(notices.warning_notice(str(error)))
    snapshot = hook.snapshot
    if snapshot.has_troubled_checks:
        hook.report_problems()
    # A rule that is absent may just be unread: a new process knows only the packages of this event.
    if unread := lapses.packages_met(hook.conversation, hook.project) - hook.memory.loader.scanner.bases:
        hook.memory.look_into(map(Path, unread))
        snapshot = hook.memory.snapshot(hook.deadline, only_binding=True)
    if hook.memory.loader.may_lack_rules:
        return
    if lapses.is_first_event(hook.conversation, hook.project):
        _report_missing(hook)
    shift = lapses.shift(hook.conversation, snapshot)
    if shift is None:
        return
    # The problem that was just reported says more.
    if off := [held for held in shift.off if held.name not in snapshot.troubled_rules]:
        hook.reply.alert(announcements.off(off, snapshot))
    if shift.back:
        hook.reply.alert(announcements.back(shift.back))
    arrived = pulls.new_from_git(snapshot, hook.memory.journal, shift.altered)
    if arrived:
        hook.reply.alert(announcements.arrived(arrived, hook.project.settings.command))


def _report_missing(hook: Hook) -> None:
    """Rules that a clone has left out never held here, so nothing else would notice that they are off."""
    project = hook.project
    if not (project.root and project.git_dir and project.holds_its_records):
        return
    if problems := tracked.missing(project.root, project.git_dir):
        hook.reply.tell_once(notices.problems_notice(project, problems))
