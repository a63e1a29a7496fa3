"""What `errata check` prints: a row for each thing that it found, as text or as a GitHub annotation."""

import re
from dataclasses import dataclass

from errata.checks.check import Finding
from errata.records.display import harmless, label, one_line
from errata.records.record import Record
from errata.store.project import Project
from errata.wording import verdicts


@dataclass(frozen=True)
class Row:
    """Its fields are those of `--json`."""

    path: str
    line: int
    id: str
    title: str
    action: str
    target: str = ""
    """Empty in a row that is about the rule itself."""
    evidence: str = ""

    @property
    def remark(self) -> str:
        if not self.target:
            return self.evidence
        return "" if self.action == "block" else "warning"

    @property
    def message(self) -> str:
        text = f"[{self.id}] {one_line(self.title, 300)}"
        return one_line(f"{text} ({self.remark})" if self.remark else text)


@dataclass(frozen=True)
class Addition(Row):
    nearest: str = ""
    """The id of the existing record that is most like it."""


def found(finding: Finding) -> Row:
    check, subject = finding.check, finding.subject
    path, line = (subject.path, max(subject.line, 1)) if subject.path else ("command", 1)
    rule = check.rule
    return Row(path, line, rule.id, rule.title, check.action, check.target.name, verdicts.evidence(finding))


def failed_example(project: Project, rule: Record, why: str) -> Row:
    return Row(project.shown(rule.file), 1, rule.id, rule.title, "block", evidence=why)


def weakened(project: Project, rule: Record) -> Row:
    why = "this change weakens its checks"
    return Row(project.shown(rule.file), 1, rule.id, rule.title, "warn", evidence=why)


def added(project: Project, rule: Record, nearest: Record | None) -> Addition:
    what = "a check"
    if rule.always:
        what = "a standing rule with a check" if rule.checks else "a standing rule"
    why = f"this change adds {what}"
    if nearest:
        why += f"; the nearest record is {label(nearest)} {one_line(nearest.title, 200)}"
    nearest_id = nearest.id if nearest else ""
    return Addition(project.shown(rule.file), 1, rule.id, rule.title, "note", "", why, nearest_id)


def as_line(row: Row) -> str:
    path = harmless(row.path).replace("\n", "\ufffd")
    # A file called `::error` must not command the CI runner that reads this.
    if path.lstrip().startswith("::"):
        path = f"./{path}"
    return f"{path}:{row.line}: {row.message}"


def as_annotation(row: Row) -> str:
    level = {"block": "error", "note": "notice"}.get(row.action, "warning")
    path = harmless(_escaped(row.path, ":,"))
    return f"::{level} file={path},line={row.line}::{_escaped(row.message)}"


def gap_annotation(text: str, *, fails: bool) -> str:
    return f"::{'error' if fails else 'warning'}::{_escaped(text)}"


def _escaped(text: str, special: str = "") -> str:
    return re.sub(f"[%\r\n{special}]", lambda found: f"%{ord(found[0]):02X}", text)
