"""What `errata check` prints: a row for each thing that it found, as text or as a GitHub annotation."""

import re
from dataclasses import asdict, astuple, dataclass, field, replace
from pathlib import Path

from errata.checks.audit import Audit
from errata.checks.check import Finding
from errata.records.display import excerpt, harmless, label, one_line
from errata.records.record import Record
from errata.store.project import Project
from errata.wording import verdicts
from errata.wording.phrases import counted, problem_line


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


@dataclass(frozen=True)
class Waived(Row):
    reason: str = ""

    @property
    def remark(self) -> str:
        return f"waived: {self.reason}" if self.reason else "warning: its waiver gives no reason"


@dataclass
class Printout:
    """What was found in one work tree, or in several."""

    project: Project
    """Paths are given from its root."""
    checks: int = 0
    has_broken_checks: bool = False
    findings: list[Row] = field(default_factory=list)
    waived: list[Waived] = field(default_factory=list)
    weakened: list[Row] = field(default_factory=list)
    added: list[Addition] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    @property
    def rows(self) -> list[Row]:
        return [*self.findings, *self.waived, *self.weakened, *self.added]

    @property
    def blocks(self) -> bool:
        return any(row.action == "block" for row in self.findings)

    def as_data(self) -> dict[str, object]:
        return {
            "findings": list(map(asdict, self.findings)),
            "waived": list(map(asdict, self.waived)),
            "weakened": list(map(asdict, self.weakened)),
            "added": list(map(asdict, self.added)),
            "skipped": [*self.gaps, *self.remarks],
        }

    def add(self, root: Path, audit: Audit) -> None:
        self.checks += len(audit.rulebook.checks)
        self.has_broken_checks |= bool(audit.rulebook.problems)
        rows = {self._found(root, finding) for finding in audit.verdict.findings}
        self.findings += sorted(rows, key=astuple)
        self.waived += sorted({self._waived(root, finding) for finding in audit.verdict.waived}, key=astuple)
        for rule in audit.weakened:
            self.weakened.append(self._about(rule, "warn", "this change weakens its checks"))
        gaps = [problem_line(self.project, problem) for problem in audit.gaps]
        if audit.is_cut_short:
            gaps.append(verdicts.TOO_LARGE)
        gaps += map(verdicts.timed_out, audit.verdict.timed_out)
        self.gaps = list(dict.fromkeys([*self.gaps, *gaps]))
        self.remarks += (problem_line(self.project, problem) for problem in audit.remarks)

    def add_failed_example(self, rule: Record, why: str) -> None:
        self.findings.append(self._about(rule, "block", why))

    def add_new_rule(self, rule: Record, nearest: Record | None) -> None:
        what = "a check"
        if rule.always:
            what = "a standing rule with a check" if rule.checks else "a standing rule"
        why = f"this change adds {what}"
        if nearest:
            why += f"; the nearest record is {label(nearest)} {one_line(nearest.title, 200)}"
        row = self._about(rule, "note", why)
        self.added.append(Addition(**asdict(row), nearest=nearest.id if nearest else ""))

    def summary(self, outcome: str, *, strict: bool) -> str:
        summary = f"{counted(self.checks, 'check')}: {outcome}"
        if not self.gaps:
            return f"{summary}."
        consequence = "which fails under --strict" if strict else "as said above"
        return f"{summary}, but not everything was judged, {consequence}."

    def _found(self, root: Path, finding: Finding) -> Row:
        check, subject = finding.check, finding.subject
        path = self._shown(root / subject.path) if subject.path else "command"
        line, rule = max(subject.line, 1), check.rule
        return Row(
            path, line, rule.id, rule.title, check.action, check.target.name, verdicts.evidence(finding)
        )

    def _waived(self, root: Path, finding: Finding) -> Waived:
        reason = excerpt(finding.waiver or "", 300)
        row = replace(self._found(root, finding), action="note" if reason else "warn")
        return Waived(**asdict(row), reason=reason)

    def _about(self, rule: Record, action: str, why: str) -> Row:
        return Row(self._shown(Path(rule.file)), 1, rule.id, rule.title, action, evidence=why)

    def _shown(self, file: Path) -> str:
        here = self.project.root or self.project.settings.start
        return file.relative_to(here).as_posix() if file.is_relative_to(here) else str(file)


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
    return f"::{'error' if fails else 'warning'} title=Not judged::{_escaped(text)}"


def _escaped(text: str, special: str = "") -> str:
    return re.sub(f"[%\r\n{special}]", lambda found: f"%{ord(found[0]):02X}", text)
