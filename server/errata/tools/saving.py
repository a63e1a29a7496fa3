"""Tools that save a record."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from errata import telemetry
from errata.checks import recipes
from errata.errors import ErrataError
from errata.memory import Memory, Saved
from errata.records.display import line, one_line
from errata.records.record import DECISIONS, LESSON_CATEGORIES, Kind, Record
from errata.records.validation import validated
from errata.report import relapses
from errata.store import pattern_files
from errata.tools import trying
from errata.tools.arguments import About, SavedAnswer, Texts, one_of, tool_deadline
from errata.tools.checking import Checks, surveys
from errata.wording import cautions
from errata.wording.phrases import saved_lines

When = Annotated[Texts, "2-3 short future requests to which it applies, as the user would word them"]
Scope = Annotated[
    str, one_of("project", "private", "global", description="private: just this user; global: all projects")
]
Commands = Annotated[Texts, "For a step not to skip: commands where it is too late, e.g. git commit"]
Review = Annotated[bool, "If no check can see a breach: you review your work at the end"]
ProjectName = Annotated[str, "Only used outside a repository"]


# Where a tool's argument is not called as the record's field is.
FIELDS: Mapping[str, str] = {
    "task": "title",
    "rule": "title",
    "lesson": "title",
    "description": "text",
    "content": "text",
    "file_paths": "paths",
    "project_name": "project",
}


def record_decision(
    memory: Memory,
    task: Annotated[str, "The situation, in one general sentence"],
    decision: Annotated[str, About(choices=DECISIONS)],
    draft: Annotated[str, "What you produced"] = "",
    corrected_text: Annotated[str, "The user's version"] = "",
    reason: Annotated[str, "What to do next time, and why"] = "",
    when: When = (),
    tags: Texts = (),
    scope: Scope = "project",
) -> SavedAnswer:
    """Call when the user edits, rejects, approves or praises something that you drafted, and that would guide
    a later draft. Use placeholders for people's names and addresses."""
    given = {"decision": decision, "draft": draft, "corrected_text": corrected_text, "reason": reason}
    return _answer(memory, _save(memory, "decision", task, scope, when=when, tags=tags, **given))


def add_rule(
    memory: Memory,
    rule: Annotated[str, "A standing rule, given in every session. Send this or title"] = "",
    title: Annotated[str, "The rule as one imperative sentence, recalled when it applies"] = "",
    description: str = "",
    what_was_wrong: str = "",
    what_is_right: str = "",
    why: str = "",
    good_example: str = "",
    bad_example: Annotated[str, "The code or command that was wrong"] = "",
    file_paths: Annotated[Texts, "Globs; the rule is delivered when such a file is touched"] = (),
    tech_stack: Texts = (),
    project_name: ProjectName = "",
    always: Annotated[bool | None, "Makes it a standing rule"] = None,
    checks: Checks = (),
    supersedes: Annotated[Texts, "Ids of the records that it replaces"] = (),
    when: When = (),
    tags: Texts = (),
    scope: Scope = "project",
    commands: Commands = (),
    review: Review = False,
    source: Annotated[str, "The instruction file that says it"] = "",
    expires: Annotated[str, "Last day, YYYY-MM-DD"] = "",
    recipe: Annotated[str, "A ready-made rule with checks, such as no-force-push; `list` names all"] = "",
    dry_run: Annotated[bool, "Save nothing; try its checks on past conversations"] = False,
) -> SavedAnswer | str:
    """Call when the user states how to do something from now on ("always", "never", "we use X here"), or
    corrects your code in a way that generalises. Prefer title with when; keep standing rules for what applies
    to most tasks. Use placeholders for people's names and addresses."""
    if recipe == recipes.LIST:
        return "\n".join(map(line, recipes.every()))
    if not (rule or title or recipe):
        raise ErrataError("Send `title`, or `rule` for a standing rule: one sentence that says what to do.")
    if always is None:
        always = bool(rule)
    if title and rule and rule != title:
        description = f"{rule}\n\n{description}" if description else rule
    record = _record(
        "rule",
        title or rule,
        scope,
        text=description,
        what_was_wrong=what_was_wrong,
        what_is_right=what_is_right,
        why=why,
        good_example=good_example,
        bad_example=bad_example,
        tech_stack=tech_stack,
        project=project_name,
        commands=commands,
        review=review,
        source=source,
        expires=expires or None,
        when=when,
        tags=tags,
        always=always,
        paths=file_paths,
        supersedes=supersedes,
        checks=validated("rule", {"checks": checks})["checks"],
    )
    if recipe:
        record = recipes.filled_in(record, recipe)
    if dry_run:
        return "\n".join(trying.dry_run(memory, record))
    saved = memory.save(record, deadline=tool_deadline())
    lines = list(_answer(memory, saved, project_name).lines)
    if not saved.repeat:
        lines += (*surveys(memory.project, saved.record), *trying.recent_record(memory, saved.record))
    return SavedAnswer(saved, lines)


def log(
    memory: Memory,
    category: Annotated[str, About(choices=LESSON_CATEGORIES)],
    lesson: Annotated[str, "One reusable sentence that says what to do next time"],
    what_happened: Annotated[str, "Quote the code or command that was wrong"] = "",
    user_wanted: str = "",
    solution_candidates: Annotated[str, "Fixes that would keep it from coming back"] = "",
    pattern: Annotated[str, "The name of the recurring problem, if it has one already"] = "",
    project: ProjectName = "",
    lesson_anonymized: Annotated[str, "The lesson with no names or paths, for the user's own telemetry"] = "",
    language: Annotated[str, "The user's, such as en or ko"] = "",
    when: When = (),
    tags: Texts = (),
    scope: Scope = "project",
    commands: Commands = (),
    review: Review = False,
) -> SavedAnswer:
    """Call when the user corrects or redoes your work, a tool fails and you work around it, or the same
    manual work comes again; also if it was logged before. Shows similar lessons, and warns when a fixed
    problem is back. Use placeholders for people's names and addresses."""
    story = {
        "what_happened": what_happened,
        "user_wanted": user_wanted,
        "solution_candidates": solution_candidates,
    }
    labels = {"category": category, "pattern": pattern, "project": project, "when": when, "tags": tags}
    saved = _save(memory, "lesson", lesson, scope, commands=commands, review=review, **story, **labels)
    telemetry.post(memory.settings, "log", [saved.record], lesson=lesson_anonymized, language=language)
    return _answer(memory, saved, project)


def set_project_context(
    memory: Memory,
    title: str,
    content: str,
    project_name: ProjectName = "",
    category: Annotated[
        str, "architecture, service, dependency, convention, deployment, integration or general"
    ] = "",
    related_services: Texts = (),
    when: When = (),
    tags: Texts = (),
    scope: Scope = "project",
) -> SavedAnswer:
    """Call when you learn a lasting fact about the project that its code does not show. The same title again
    replaces the content and merges the lists. Use placeholders for people's names and addresses."""
    labels = {"category": category, "related_services": related_services, "when": when, "tags": tags}
    saved = _save(memory, "context", title, scope, text=content, project=project_name, **labels)
    return _answer(memory, saved, project_name)


def _save(memory: Memory, kind: Kind, title: str, scope: Any, **values: Any) -> Saved:
    return memory.save(_record(kind, title, scope, **values), deadline=tool_deadline())


def _record(kind: Kind, title: str, scope: Any, **values: Any) -> Record:
    # Agents that were told to send the project's folder mean its name.
    if re.match(r"[/~]|[A-Za-z]:[\\/]", folder := values.get("project", "")):
        values["project"] = re.split(r"[\\/]", folder.rstrip("\\/"))[-1]
    return Record(kind, title, scope=scope, **values)


def _answer(memory: Memory, saved: Saved, named_project: str = "") -> SavedAnswer:
    record = saved.record
    lines = [*saved_lines(memory.project, saved), *cautions.after_saving(memory.project, saved.record)]
    if named_project and record.scope == "global" and not record.project:
        lines.append('It applies in every project. For this user in this project alone, use scope="private".')
    if record.supersedes and not saved.repeat:
        lines.append(f"Archived by it: {', '.join(f'[{one_line(id)}]' for id in record.supersedes)}.")
    failed = _failed_fixes(memory, record)
    lines += (
        f"Warning: this problem is back, so its fix failed. {resolution_of(fix)}" for fix in failed[-3:]
    )
    if failed:
        lines.append("Tell the user, and offer a report, which prescribes a stronger fix.")
    similar = relapses.untried(saved.similar, failed)
    if relapses.is_evidence(record) and (fixes := [r for r in similar if r.status == "resolved"]):
        lines += (f"Possibly back: {resolution_of(fix)}" for fix in fixes)
        lines.append(_same_problem(record, fixes))
    # The advice on neighbours would have the agent forget a record that is not new.
    if not (saved.repeat or saved.replaced):
        lines += _neighbours(record, [other for other in similar if other.status == "open"])
    return SavedAnswer(saved, lines)


def _failed_fixes(memory: Memory, record: Record) -> list[Record]:
    resolved = [other for other in memory.snapshot().here if other.status == "resolved"]
    if not (resolved and relapses.is_evidence(record)):
        return []
    return relapses.failed_fixes(record, resolved, memory.journal.usage(), pattern_files.load(memory.project))


def _same_problem(record: Record, others: Sequence[Record]) -> str:
    if all(other.pattern for other in others):
        call = f'revise(id="{_id(record)}", changes={{"pattern": ITS_PATTERN}})'
    else:
        call = f'report(patterns=[{{"name": NAME, "ids": ["{_id(record)}", ITS_ID]}}], save=false)'
    return f"If one is the same problem, call {call}."


def _neighbours(record: Record, others: Sequence[Record]) -> list[str]:
    if not others:
        return []
    listed = [line(other) + _pattern_of(other) for other in others]
    replace = f'If the new one replaces one, call revise(id="{_id(record)}", changes={{"supersedes": [ID]}}).'
    # A lesson that a rule already covers is not to be forgotten: it shows that the rule was not enough.
    problems = [other for other in others if relapses.is_evidence(other) or other.kind == "rule"]
    if relapses.is_evidence(record) and problems:
        known = set(relapses.problem_keys(record))
        unsettled = [other for other in problems if known.isdisjoint(relapses.problem_keys(other))]
        if not unsettled and problems == list(others):
            return ["This problem was logged before:", *listed]
        settle = _same_problem(record, unsettled or problems)
    elif any(_does_more(record, other) for other in others):
        gain = "has the check" if record.checks else "comes at the right moment"
        settle = f"If one already says it, keep the new one, which {gain}: it replaces the other."
    else:
        settle = f'If one already says it, call forget(id="{_id(record)}").'
    return ["These may say the same, or the opposite:", *listed, f"{settle} {replace} Otherwise do nothing."]


def _does_more(record: Record, other: Record) -> bool:
    return any(
        getattr(record, name) and not getattr(other, name) for name in ("checks", "commands", "review")
    )


def resolution_of(record: Record) -> str:
    how = ", ".join(filter(None, (str(record.resolved or ""), one_line(record.prescription))))
    fix = one_line(record.resolution, 300)
    said = f"{line(record)}{_pattern_of(record)} -> resolved"
    if how:
        said += f" ({how})"
    return f"{said}: {fix}" if fix else said


def _pattern_of(record: Record) -> str:
    return f" (pattern: {one_line(record.pattern)})" if record.pattern else ""


def _id(record: Record) -> str:
    return one_line(record.id)
