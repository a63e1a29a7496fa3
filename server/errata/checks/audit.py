"""What `errata check` does: picks the rules and the changes, judges them, and notes what went unjudged."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from errata.checks import calls, commits, committed, diffs
from errata.checks.action import Action
from errata.checks.changes import MAX_TEXT, Change
from errata.checks.diffs import Diff
from errata.checks.judge import Verdict, judge
from errata.checks.rulebook import Rulebook
from errata.checks.surroundings import action_of
from errata.errors import ErrataError
from errata.records.record import Problem, Record
from errata.store.catalog import Catalog
from errata.store.listing import kind_of
from errata.store.project import Project

# No prompt is waiting here.
_SECONDS = 20.0
_UNREAD = f"its lines were not judged: it is over {MAX_TEXT // 2**20} MB, or cannot be read"


@dataclass(frozen=True)
class Scope:
    """Which changes are meant. With none of these, the uncommitted ones."""

    files: Sequence[Path] = ()
    staged: bool = False
    base: str = ""


@dataclass
class Audit:
    rulebook: Rulebook
    verdict: Verdict = field(default_factory=Verdict)
    gaps: list[Problem] = field(default_factory=list)
    """The rules and files that went unjudged."""
    remarks: list[Problem] = field(default_factory=list)
    """Faults in records that switch no check off."""
    is_cut_short: bool = False
    weakened: list[Record] = field(default_factory=list)
    added: list[Record] = field(default_factory=list)
    """The rules that gain a check, or become standing rules."""


def work_trees(project: Project, scope: Scope) -> dict[Path, Scope]:
    """The roots of the work trees that are meant, each with its share of the named files."""
    here = project.root or project.settings.start
    if scope.files:
        files = defaultdict(list)
        for file in scope.files:
            holder = Project.find(project.settings, file if file.is_dir() else file.parent)
            files[holder.root if holder.root and holder.root.is_relative_to(here) else here].append(file)
        return {root: replace(scope, files=its_files) for root, its_files in files.items()}
    if not project.git_dir:
        return {here: scope}
    # A commit or a branch of the parent holds no line of a submodule.
    submodules = [] if scope.staged or scope.base else commits.submodules(here)
    of_code = [root for root in submodules if not project.is_record(f"{root}{os.sep}")]
    return dict.fromkeys([here, *of_code], scope)


def of_rules(project: Project, catalog: Catalog) -> Audit:
    """Nothing is judged yet."""
    audit = Audit(Rulebook(catalog.in_work_tree, project))
    loaded = {record.file for record in catalog.all}
    for problem in catalog.file_problems:
        if _may_hide_a_check(project, problem, loaded):
            audit.gaps.append(problem)
        else:
            audit.remarks.append(problem)
    audit.gaps += audit.rulebook.problems
    return audit


def of_command(project: Project, catalog: Catalog, command: str, cwd: str) -> Audit:
    audit = of_rules(project, catalog)
    call = calls.understand("Bash", {"command": command}, cwd, _SECONDS)
    audit.verdict = judge(audit.rulebook.checks, action_of(call, project), _SECONDS, every=True)
    audit.is_cut_short = call.is_cut_short
    return audit


def of_changes(project: Project, catalog: Catalog, scope: Scope) -> Audit:
    root = project.root or project.settings.start
    if project.git_dir:
        commits.require_trusted(root)
        catalog = _as_git_holds(project, root, catalog)
    elif scope.base or scope.staged or not scope.files:
        raise ErrataError(
            "This is not a git repository, so it has no changes to judge. Name the files instead."
        )

    audit = of_rules(project, catalog)
    start = commits.starting_point(root, scope.base) if project.git_dir else ""
    if scope.base:
        _use_rules_of_base(audit, project, catalog, commits.commit(root, scope.base), start)
    diff = _diff(project, root, start, scope)
    action = Action(project.branch(), changes=diff.changes)
    # Some named files are not the whole of a piece of work, so nothing can be missed from them.
    if not scope.files:
        action = replace(action, diff="branch" if scope.base else "uncommitted")
    audit.verdict = judge(audit.rulebook.checks, action, _SECONDS, every=True)
    for change in diff.changes:
        if change.path in diff.unread and _needs_lines(audit.rulebook, change):
            audit.gaps.append(Problem(str(root / change.path), 1, _UNREAD))
    return audit


def _needs_lines(rulebook: Rulebook, change: Change) -> bool:
    if change.after is not None:
        return rulebook.reads_lines_of(change.path)
    # A deleted file matters only to a check that finds a file's lines by their going.
    covering = (
        check for check in rulebook.checks if check.target.unit == "line" and check.covers(change.path)
    )
    return any(check.target.as_change(change.path, str).after is None for check in covering)


def _may_hide_a_check(project: Project, problem: Problem, loaded: set[str]) -> bool:
    if problem.file in loaded:
        return problem.stops_a_check
    try:
        return kind_of(problem.file, project.folder_of(problem.file).path) == "rule"
    except KeyError:
        return True


def _as_git_holds(project: Project, root: Path, catalog: Catalog) -> Catalog:
    """With the records that a sparse checkout leaves out."""
    absent = committed.outside_the_checkout(project, root)
    if not absent.records:
        return catalog
    problems = [problem for problem in catalog.file_problems if os.path.lexists(problem.file)]
    return Catalog(project, [*catalog.all, *absent.records], [*problems, *absent.problems, *absent.missing])


def _use_rules_of_base(audit: Audit, project: Project, present: Catalog, tip: str, start: str) -> None:
    """So that a change cannot excuse itself by editing the rule."""
    root = project.root or project.settings.start
    from_elsewhere = [record for record in present.all if not _is_in_the_tree(present, root, record)]

    def in_force(then: committed.Committed) -> list[Record]:
        return Catalog(project, [*then.records, *from_elsewhere], ()).in_work_tree

    at_tip = committed.at_commit(project, root, tip)
    audit.gaps += at_tip.missing
    of_base = in_force(at_tip)
    # What the base has gained or lost since the branch left it is not the branch's doing.
    at_start = of_base if start == tip else in_force(committed.at_commit(project, root, start))
    audit.weakened = Rulebook(at_start).weakened_in(audit.rulebook)
    audit.added = _added([*at_start, *of_base], present.in_work_tree)
    audit.rulebook = Rulebook(_following_renames(of_base, present), project)
    # Only a remark, or the change that mends a broken check could never pass.
    broken = [*(problem for problem in at_tip.problems if problem.stops_a_check), *audit.rulebook.problems]
    audit.remarks += (_of_the_base(problem) for problem in broken if problem not in audit.gaps)


def _following_renames(rules: Iterable[Record], present: Catalog) -> Iterator[Record]:
    """The rules of a package that the branch has renamed hold in its new folder."""
    files = {(record.id, record.title): record.file for record in present.all}
    for rule in rules:
        file = files.get((rule.id, rule.title))
        if file and not os.path.isdir(present.folder_of(rule).base):
            yield replace(rule, file=file)
        else:
            yield rule


def _of_the_base(problem: Problem) -> Problem:
    return replace(problem, message=f"in the base, {problem.message}")


def _is_in_the_tree(catalog: Catalog, root: Path, record: Record) -> bool:
    """Those of the user, of a submodule's parent and of a worktree's main checkout are not."""
    folder = catalog.folder_of(record)
    return folder.is_cloned and not folder.is_inherited and folder.base.is_relative_to(root)


def _added(before: Sequence[Record], after: Sequence[Record]) -> list[Record]:
    standing = {(record.id, record.title) for record in before if record.always}
    # What a change adds is what undoing it would weaken.
    gaining = {rule.file for rule in Rulebook(after).weakened_in(Rulebook(before))}
    return [
        record
        for record in after
        if record.file in gaining or (record.always and (record.id, record.title) not in standing)
    ]


def _diff(project: Project, root: Path, start: str, scope: Scope) -> Diff:
    diff = diffs.since(root, start, staged=scope.staged) if start else Diff()
    if scope.files:
        named = [_path_of(project, file, diff.changes) for file in scope.files]
        diff.changes = [change for change in diff.changes if _is_under(change.path, named)]
        if not (scope.base or scope.staged):
            _add_whole_files(diff, project, root, named)
    diff.changes = [change for change in diff.changes if not project.is_record(str(root / change.path))]
    return diff


def _path_of(project: Project, file: Path, changes: Iterable[Change]) -> str:
    if file.is_dir():
        path = project.relative(file)
    else:
        # The file itself may be a link, and is not followed.
        folder = project.relative(file.parent)
        path = folder and Path(folder, file.name).as_posix()
    if not path or not (os.path.lexists(file) or any(change.path == path for change in changes)):
        raise ErrataError(f"{file} is not a file of this project. Check the path.")
    return path


def _add_whole_files(diff: Diff, project: Project, root: Path, named: Sequence[str]) -> None:
    """Every line of the named files. Only one that git does not know counts as newly written."""
    listed = {path for path in project.files() or () if _is_under(path, named)}
    known = {change.path for change in diff.changes}
    if project.git_dir:
        known |= listed
    whole = diffs.whole(root, listed | {path for path in named if (root / path).is_file()})
    diff.changes += (replace(change, is_written=change.path not in known) for change in whole.changes)
    diff.unread |= whole.unread


def _is_under(path: str, named: Sequence[str]) -> bool:
    return any(name in (".", path) or path.startswith(f"{name}/") for name in named)
