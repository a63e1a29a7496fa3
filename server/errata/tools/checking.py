"""Checks as the tools take them, and what is said of them once they are saved."""

from dataclasses import dataclass, field
from typing import Annotated

from errata.checks.check import ACTIONS
from errata.checks.rulebook import Rulebook
from errata.checks.survey import survey
from errata.checks.targets import TARGETS
from errata.records.record import Record
from errata.store.project import Project
from errata.tools.arguments import About, Object, Objects, Signature, Texts, one_of
from errata.wording import verdicts


@dataclass(frozen=True)
class _Check:
    target: Annotated[
        str,
        one_of(
            *TARGETS,
            description="command: each simple command; script: the whole call; edit, removed: each line. "
            "Examples: the log skill",
        ),
    ]
    forbid: Annotated[str, "Python regex; for code, an ast-grep pattern"] = ""
    require: Annotated[
        str, "finish, before: a command that must succeed after paths change; message: a regex"
    ] = ""
    require_change: Annotated[Texts, "finish, before: globs that must change when paths do"] = ()
    command: Annotated[str, "before: regex of the guarded command"] = ""
    unless: Annotated[str, "Regex that excuses a match"] = ""
    paths: Texts = ()
    cwd: Annotated[Texts, "Globs of the command's folder; . is the root"] = ()
    runners: Annotated[bool, "Also behind uv run, npx"] = False
    of: Annotated[str, one_of("commit", "pr")] = ""
    language: Annotated[str, "For code"] = ""
    rule: Annotated[Object, "For code: an ast-grep rule"] = field(default_factory=dict)
    only: Annotated[str, one_of("new", "existing")] = ""
    branch: str = ""
    action: Annotated[str, one_of(*ACTIONS, description="hold: stop once")] = ""
    catches: Annotated[Texts, "Breaches; required except for finish, before"] = ()
    allows: Annotated[Texts, "Required: near misses, or what satisfies require"] = ()


Checks = Annotated[
    Objects, About("Block a breach, if a pattern can see it", items=Signature(_Check, "A check"))
]


def surveys(project: Project, rule: Record) -> list[str]:
    if not rule.checks:
        return []
    return ["Its checks pass their examples, and hold from now on.", *matches_today(project, rule)]


def matches_today(project: Project, rule: Record) -> list[str]:
    lines = []
    for number, check in enumerate(Rulebook([rule], project).checks, 1):
        if found := survey(check, project):
            lines += verdicts.surveyed(number, check, found)
    return lines
