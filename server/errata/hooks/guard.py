"""Whether a call would change, supersede or remove a rule that has checks. That is for the user to allow."""

import fnmatch
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath

from errata.checks import removals
from errata.checks.calls import Call
from errata.clients.install.launch import is_hook_command
from errata.errors import ErrataError
from errata.hooks.hook import Hook
from errata.records.links import links_in
from errata.records.record import Record
from errata.shell.runners import behind_runners, innermost
from errata.shell.writers import edits_in_place
from errata.snapshot import Snapshot
from errata.store.folders import MUTED
from errata.store.project import Project
from errata.store.trash import Trash
from errata.tools.arguments import Object, Objects, Texts, converted
from errata.wording import choices

_PROGRAMS = ("errata", "errata-mcp")
_CHANGING = ("forget", "edit", "restore")
_SUPERSEDES = re.compile(r"(?im)^\W*supersedes\b")
_WORD = re.compile(r"""[^\s,;:\[\]'"|]+""")
_WILDCARD = re.compile(r"[*?[]")
_MAY_BE_PERSONAL = re.compile(r"errata|mute|private|[*?[]")
_MOST_WORDS = 500
_MOST_RESTORED = 20


def by_tool(snapshot: Snapshot, trash: Trash, tool: str, sent: Object) -> list[Record]:
    """The rules that a call of one of Errata's own tools puts at stake."""
    if tool == "add_rule" and converted(sent.get("dry_run"), bool):
        return []
    named = [sent.get("supersedes")]
    if tool in ("revise", "forget"):
        named.append(sent.get("id"))
    for grouping in converted(sent.get("patterns"), Objects) or ():
        named.append(grouping.get("ids"))
    if changes := converted(sent.get("changes"), Object):
        named.append(changes.get("supersedes"))
    rules = _among(snapshot, [id for ids in named for id in converted(ids, Texts) or ()])
    if tool == "revise" and sent.get("status"):
        rules += _on_restoring(snapshot, trash, str(sent.get("id")))
    return rules


def by_call(project: Project, snapshot: Snapshot, trash: Trash, call: Call) -> list[Record]:
    """The rules that an edit or a shell command puts at stake."""
    files = snapshot.whole_rulebook.by_real_path
    rules = [files[file] for file in _changed(files, call, project)]
    for file, change in call.writes.items():
        if project.is_record(file) and _SUPERSEDES.search(change.after or ""):
            added = "\n".join(block.text for block in change.added)
            words = [*links_in(added), *_WORD.findall(added)]
            rules += _among(snapshot, words[:_MOST_WORDS], prefix=False)
    for verb, arguments in _errata_commands(call):
        rules += _by_errata(snapshot, trash, verb, arguments)
    return list({rule.file: rule for rule in rules}.values())


def ask_before_personal_choices(hook: Hook) -> None:
    """Which records the user mutes or shares is not the agent's to choose, with checks or without."""
    questions = list(_personal_choices(hook)) if hook.reply.permission != "deny" else []
    if not questions:
        return
    if hook.client.can_ask:
        hook.reply.permission, hook.reply.reason = "ask", "\n".join([hook.reply.reason, *questions]).strip()
    else:
        hook.reply.permission, hook.reply.reason = "deny", choices.cannot_ask(questions[0])


def _personal_choices(hook: Hook) -> Iterator[str]:
    # Most calls are ruled out before they are parsed.
    if not _MAY_BE_PERSONAL.search(hook.event.input_text("command") + hook.event.file):
        return
    for verb, arguments in _errata_commands(hook.call):
        if verb in choices.VERBS:
            yield choices.question(verb, _named(hook.snapshot, arguments), arguments)
    call = hook.call
    # As in `for f in …/muted.txt; do echo ID >> $f; done`.
    if (call.writes_unnamed and MUTED in call.script) or _changed(
        hook.project.muted_lists, call, hook.project
    ):
        yield choices.MUTED_LIST


def _changed(files: Collection[str], call: Call, project: Project) -> list[str]:
    changed = [file for file in call.writes if file in files]
    names = list(call.writes) if call.script else []
    for command in map(innermost, call.commands):
        changed += removals.among(files, command, call, project)
        if command.words and edits_in_place(command.words):
            globs = filter(_WILDCARD.search, command.words[1:_MOST_WORDS])
            names += filter(None, (call.locate(glob, command) for glob in globs))
    for name in names:
        changed += _fitting(files, name)
    return changed


def _fitting(files: Collection[str], name: str) -> list[str]:
    """Those that a name with wildcards stands for. The shell expands one after `>` too."""
    if not _WILDCARD.search(name):
        return []
    # The first rules most files out cheaply, but lets a wildcard cross folders.
    return [file for file in fnmatch.filter(files, name) if PurePath(file).match(name)]


def _errata_commands(call: Call) -> Iterator[tuple[str, Sequence[str]]]:
    """The verb and the arguments of each `errata` command that would do more than print its help."""
    for command in call.commands:
        words = innermost(command).words
        if words[1:] and words[0] in _PROGRAMS and not {"--help", "-h"} & set(words[1:3]):
            yield words[1], words[2:]
        elif any(_is_the_hook(layer.words) for layer in (command, *behind_runners(command))):
            yield "hook", ()


def _is_the_hook(words: Sequence[str]) -> bool:
    if not words or {"--help", "-h"} & set(words):
        return False
    return words[0].startswith(("python", "errata-relay")) and is_hook_command(" ".join(words))


def _by_errata(snapshot: Snapshot, trash: Trash, verb: str, arguments: Sequence[str]) -> list[Record]:
    if verb == "hook":
        # It takes any event, such as the prompt that only the user may type.
        return snapshot.whole_rulebook.rules
    if verb == "add":
        return _among(snapshot, re.findall(r"--supersedes[ =](\S+)", " ".join(arguments)))
    if verb not in _CHANGING:
        return []
    if any("$" in word for word in arguments):
        return snapshot.whole_rulebook.rules
    rules = _among(snapshot, arguments)
    if verb == "restore":
        for id in arguments[:_MOST_RESTORED]:
            rules += _on_restoring(snapshot, trash, id)
    return rules


def _on_restoring(snapshot: Snapshot, trash: Trash, id: str) -> list[Record]:
    """The rules that a record in the trash would supersede again."""
    try:
        return _among(snapshot, trash.find(id).record().supersedes, prefix=False)
    except ErrataError:
        return []


def _among(snapshot: Snapshot, names: Sequence[str], *, prefix: bool = True) -> list[Record]:
    """The rules with checks that these ids or paths name."""
    files = {record.file for record in _named(snapshot, names, prefix=prefix)}
    return [rule for rule in snapshot.whole_rulebook.rules if rule.file in files]


def _named(snapshot: Snapshot, names: Sequence[str], *, prefix: bool = True) -> list[Record]:
    records = []
    for name in names:
        try:
            records += snapshot.find(name) or [snapshot.get(name, prefix=prefix)]
        except ErrataError:
            continue
    return records
