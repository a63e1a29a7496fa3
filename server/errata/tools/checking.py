"""Checks as the tools take them, and what is said of them once they are saved."""

from dataclasses import dataclass
from typing import Annotated

from errata.checks.check import ACTIONS
from errata.checks.rulebook import Rulebook
from errata.checks.survey import survey
from errata.checks.targets import TARGETS
from errata.records.record import Record
from errata.store.project import Project
from errata.tools.arguments import About, Objects, Signature, Texts, one_of
from errata.wording import verdicts


@dataclass(frozen=True)
class _Check:
    target: Annotated[
        str,
        one_of(
            *TARGETS,
            description="command: each simple command; script: the whole call; edit, removed: each line",
        ),
    ]
    forbid: Annotated[str, "Python regex"] = ""
    require: Annotated[str, "For finish: a command that must succeed after paths change"] = ""
    unless: Annotated[str, "Regex that excuses a match"] = ""
    paths: Texts = ()
    only: Annotated[str, one_of("new", "existing")] = ""
    branch: str = ""
    action: Annotated[str, one_of(*ACTIONS)] = ""
    catches: Annotated[Texts, "Breaches; required except for finish"] = ()
    allows: Annotated[Texts, "Innocent look-alikes; required"] = ()


Checks = Annotated[
    Objects, About("Block a breach, if a regex can see it", items=Signature(_Check, "A check"))
]


def surveys(project: Project, rule: Record) -> list[str]:
    lines = ["Its checks pass their examples, and hold from now on."] if rule.checks else []
    for number, check in enumerate(Rulebook([rule]).checks, 1):
        if found := survey(check, project):
            lines += verdicts.surveyed(number, check, found)
    return lines
