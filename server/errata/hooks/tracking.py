"""Keeps track of what the agent's calls change and run, for the checks and reviews that look at its work."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from errata.checks import branches, calls, gitstate
from errata.checks.action import Ending, Invocation
from errata.checks.changes import Change, text_at
from errata.checks.surroundings import OnDisk
from errata.errors import ErrataError, explain
from errata.hooks.hook import Hook
from errata.records.masking import mask
from errata.session.conversation import Turns
from errata.session.progress import ABSENT, Progress
from errata.session.state import State
from errata.session.worktree import Rewrite, TreeWatch, version_at, version_of
from errata.shell.looking import only_looks
from errata.shell.wrappers import without_git_options
from errata.wording import verdicts

# What these bring into the work tree, the agent did not write.
_BRINGING_IN = (
    *("am", "bisect", "checkout", "cherry-pick", "clean", "merge", "pull", "rebase", "reset", "restore"),
    *("revert", "sparse-checkout", "stash", "submodule", "switch", "worktree"),
)
# A rule against editing one of these is not aimed at the package manager that keeps it.
_LOCK_FILES = (".lock", ".lockb", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl", "go.sum")
_SLOW_SECONDS, _MOST_SLOW_LOOKS = 1.0, 3
_MOST_PLACES = 50


class Start(NamedTuple):
    time_ns: int
    files: tuple[tuple[str, str], ...]
    """Each that the call plainly changes, with the version that it spells out, if it does."""


@dataclass
class Running(State):
    is_fact = True
    starts: dict[str, Start] = field(default_factory=dict)
    """Of the shell call that each agent is making."""
    slow_looks: int = 0


def look_into_packages(hook: Hook) -> None:
    """Before the snapshot is first read: a call may reach into a package whose records are not loaded yet."""
    # An event that names its file is answered in that file's place.
    if hook.event.file or not hook.event.input_text("command"):
        return
    call = hook.call
    folders = {call.locate(".", command) for command in call.commands[:_MOST_PLACES] if command.folder}
    folders.update(map(os.path.dirname, list(call.writes)[:_MOST_PLACES]))
    hook.memory.look_into(Path(folder) for folder in folders if folder)


def look_into_changed_packages(hook: Hook) -> None:
    if root := hook.project.root:
        changed = hook.conversation.shared(Progress).changed_in_turn()
        hook.memory.look_into({(root / path).parent for path in changed[-_MOST_PLACES:]})


def begin_turn(hook: Hook) -> None:
    hook.conversation.shared(Progress).begin_turn()
    hook.conversation.shared(Running).starts.clear()


def before_tool(hook: Hook) -> None:
    if hook.reply.permission == "deny" or not (_is_wanted(hook) and _may_change_files(hook)):
        return
    began, call, progress = time.time_ns(), hook.call, hook.conversation.shared(Progress)
    paths = _paths(hook, call.writes)
    for file, path in paths.items():
        progress.found(path, version_at(file))
    if not call.script:
        return
    # A name that holds a secret is not stored. The reading of the tree still finds that file.
    spelled = tuple(
        (file, _spelled_version(call, file)) for file, path in paths.items() if mask(path) == path
    )
    watch = _watch(hook)
    if watch and watch.has_begun:
        # What fails here fails again after the command, and is told then.
        with suppress(ErrataError, OSError):
            watch.refresh(progress.changed_in_turn())
    elif watch:
        # Whatever changes after a full reading of the tree is the command's doing.
        began = 0
        with _looking(hook):
            watch.begin()
    hook.conversation.shared(Running).starts[hook.event.agent_id] = Start(began, spelled)


def after_tool(hook: Hook) -> None:
    event, outcome = hook.event, hook.event.outcome
    is_shell = event.tool_name in calls.SHELL_TOOLS
    if event.own_tool or not _is_wanted(hook) or (outcome.succeeded is False and not is_shell):
        return
    progress = hook.conversation.shared(Progress)
    if _may_change_files(hook):
        _note_changes(hook, progress)
    following = [check for check in hook.snapshot.rulebook.checks if check.target.follows_work]
    if is_shell and following:
        output = (outcome.output_file and text_at(outcome.output_file)) or outcome.output
        ending = Ending(outcome.succeeded, output, outcome.is_background)
        progress.ran(following, hook.action, ending)


class Rewritten(NamedTuple):
    """What the turn's commands wrote, less what was judged before it was written."""

    by_command: list[Change]
    in_all: list[Change]
    """From before the first of them until now, with whatever anyone has done since."""


def rewritten(hook: Hook) -> Rewritten:
    watch = _watch(hook)
    if not (watch and watch.rewrites):
        return Rewritten([], [])
    first = {rewrite.path: rewrite for rewrite in reversed(watch.rewrites)}
    until_now = map(watch.until_now, first.values())
    in_all = [watch.change(rewrite) for rewrite in until_now if rewrite.before != rewrite.after]
    return Rewritten(list(map(watch.change, watch.rewrites)), in_all)


def end_turn(hook: Hook) -> None:
    hook.conversation.shared(Turns).is_under_way = False
    if watch := _watch(hook):
        watch.end()


def _note_changes(hook: Hook, progress: Progress) -> None:
    call, running = hook.call, hook.conversation.shared(Running)
    # With commands side by side, what one's reading finds may be another's doing.
    began = min((start.time_ns for start in running.starts.values()), default=0)
    start = running.starts.pop(hook.event.agent_id, None) if call.script else None
    named = dict(start.files if start else ())
    versions = {}
    for file, path in _paths(hook, [*named, *call.writes]).items():
        versions[path] = version_at(file)
        # With no event before the call, it is taken at its word.
        if not versions[path] and not progress.knows(path) and file not in call.gone:
            versions[path] = str(time.time_ns())
    made = [path for path, version in versions.items() if version and progress.is_unmade(path)]
    if made and hook.project.root and hook.project.git_dir:
        progress.scratch.update(map(mask, gitstate.ignored(hook.project.root, made)))
    progress.left(versions)
    watch = _watch(hook) if start else None
    if watch and watch.has_begun:
        with _looking(hook):
            _note_rewrites(hook, watch, progress, began, named)


def _note_rewrites(
    hook: Hook, watch: TreeWatch, progress: Progress, began: int, named: dict[str, str]
) -> None:
    commands = hook.action.commands
    is_own = not any(map(_may_bring_in_files, commands))
    has_committed, head = is_own and any(each.git_verb == "commit" for each in commands), watch.head
    rewrites = watch.after_command(began, has_committed=has_committed)
    # Other programs check out too, such as `gh pr checkout`.
    is_own = is_own and (has_committed or watch.head == head)
    versions = {}
    for rewrite in rewrites:
        file = os.path.join(hook.project.root or "", os.path.normpath(rewrite.path))
        if not is_own:
            progress.found(rewrite.path, rewrite.after)
            continue
        if file not in named:
            progress.found(rewrite.path, rewrite.before)
        versions[rewrite.path] = rewrite.after
        if named.get(file) != rewrite.after and not _is_kept_by_a_tool(rewrite, hook.call.script):
            watch.rewrites.append(rewrite._replace(is_named=file in named))
    progress.left(versions)
    watch.save()


def _may_bring_in_files(invocation: Invocation) -> bool:
    if invocation.git_verb not in _BRINGING_IN or only_looks(invocation.command):
        return False
    _, verb, *arguments = without_git_options(invocation.layers[-1].command.words)
    given = set(arguments)
    match verb:
        case "checkout" | "switch":
            return not branches.starts_a_branch_here(arguments)
        case "reset":
            return bool(given & {"--hard", "--merge", "--keep"})
        case "restore":
            return bool(given & {"--worktree", "-W"}) or not given & {"--staged", "-S"}
    return True


def _is_kept_by_a_tool(rewrite: Rewrite, script: str) -> bool:
    return rewrite.path.endswith(_LOCK_FILES) and os.path.basename(rewrite.path) not in script


def _spelled_version(call: calls.Call, file: str) -> str:
    text = call.writes[file].after
    if file in call.unknown:
        return "unknown"
    return ABSENT if text is None else version_of(text.encode(errors="replace"))


def _paths(hook: Hook, files: Iterable[str]) -> dict[str, str]:
    """Of those files that are the project's."""
    around = OnDisk(hook.call, hook.project, None)
    return {file: path for file in files if (path := around.judged_path(file))}


def _is_wanted(hook: Hook) -> bool:
    return hook.snapshot.rulebook.looks_at_work or bool(hook.snapshot.with_review)


def _may_change_files(hook: Hook) -> bool:
    call = hook.call
    if call.writes or call.writes_unnamed or call.is_cut_short:
        return True
    return not all(map(only_looks, call.commands))


def _watch(hook: Hook) -> TreeWatch | None:
    project, conversation = hook.project, hook.conversation
    if not (project.root and project.git_dir) or conversation.shared(Running).slow_looks >= _MOST_SLOW_LOOKS:
        return None
    return TreeWatch(project, hook.snapshot.rulebook, conversation)


@contextmanager
def _looking(hook: Hook) -> Iterator[None]:
    """A reading of the work tree must not be in the way, nor be left out in silence."""
    running, began = hook.conversation.shared(Running), time.monotonic()
    try:
        yield
    except (ErrataError, OSError) as error:
        hook.reply.tell_once(verdicts.unwatched(explain(error)))
    running.slow_looks = running.slow_looks + 1 if time.monotonic() - began > _SLOW_SECONDS else 0
    if running.slow_looks >= _MOST_SLOW_LOOKS:
        hook.reply.tell_once(verdicts.unwatched("`git status` is too slow here"))
