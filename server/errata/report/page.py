"""The report as a markdown page, in English or in Korean."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from errata.records.display import gist, one_line
from errata.records.masking import mask
from errata.records.record import Record
from errata.report.patterns import Pattern, by_urgency
from errata.report.relapses import is_evidence

_MOST_EVIDENCE = 12
_MOST_SINGLES = 60
_LINE = 400
_MARKUP = re.compile(r"[\\`*\[\]<|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|#$")
_PHRASES = {
    "title": ("Errata report, {}", "Errata 보고서, {}"),
    "summary": (
        "Open lessons, edits and rejections: {}. Recurring problems: {}. Failed fixes: {}.",
        "미해결 교훈, 수정, 거절: {}건. 반복되는 문제: {}건. 실패한 처방: {}건.",
    ),
    "failed": ("Prescriptions that failed", "실패한 처방"),
    "patterns": ("Patterns, by impact per cost", "패턴 (비용 대비 효과 순)"),
    "columns": ("| Pattern | Times | Prescription |", "| 패턴 | 횟수 | 처방 |"),
    "singles": ("Seen once", "한 번 발생"),
    "proposed": ("{} (proposed)", "{} (제안)"),
    "times": ("Times seen: {}.", "발생 횟수: {}."),
    "still open": ("Times seen, besides those resolved: {}.", "해결된 기록 외 발생 횟수: {}."),
    "happened": ("What happened: {}", "상황: {}"),
    "tried": ("Tried", "시도한 처방"),
    "possibly": ("Possibly back after", "재발 가능성이 있는 이전 처방"),
    "ignored": ("Delivered, and corrected again", "전달했지만 다시 지적받은 규칙"),
    "lifted": ("Checks that keep being lifted", "자주 해제되는 검사"),
    "narrow": (
        "Narrow each, make it a warning, or remove it.",
        "범위를 좁히거나, 경고로 바꾸거나, 삭제하세요.",
    ),
    "lifts": ("lifted {} times", "{}회 해제"),
    "unrecorded": (
        "Feedback noticed in the last 30 days, and never recorded: {}.",
        "최근 30일 동안 감지했지만 기록하지 않은 피드백: {}건.",
    ),
    "prescription": ("Prescription", "처방"),
    "more": ("and {} more", "외 {}건"),
    "central": ("Central records, not quoted here: {}.", "여기에 인용하지 않은 중앙 기록: {}건."),
    "central fix": ("a fix in a central record, not quoted here", "중앙 기록의 처방 (인용하지 않음)"),
    "rule": ("a standing rule", "상시 규칙"),
    "claude_md": ("a line in CLAUDE.md", "CLAUDE.md에 한 줄 추가"),
    "check": ("a check that blocks it", "실수를 차단하는 검사"),
    "skill": ("a skill with the steps", "절차를 담은 스킬"),
    "script": ("a script that does the work", "작업을 대신하는 스크립트"),
    "library": ("a library that does the work", "작업을 대신하는 라이브러리"),
    "mcp": ("an MCP tool", "MCP 도구"),
    "other": ("a fix of another kind", "다른 종류의 해결책"),
}


def render(
    patterns: Sequence[Pattern],
    lifted: Sequence[tuple[Record, int]],
    unrecorded: int,
    folder: Path,
    today: dt.date,
) -> str:
    """Only the records in `folder` are quoted: the team reads that, and central records are one person's."""
    shown = [own for pattern in patterns if (own := _restricted(pattern, folder)).records]
    records = [record for pattern in shown for record in pattern.records]
    voters = records or [record for pattern in patterns for record in pattern.records]
    page = _Page(folder, korean=2 * sum(map(_is_korean, voters)) > len(voters))
    lines = list(page.lines(shown, today))
    own_lifted = [pair for pair in lifted if Path(pair[0].file).is_relative_to(folder)]
    lines += page.lifted(own_lifted)
    hidden = sum(len(pattern.records) for pattern in patterns) - len(records) + len(lifted) - len(own_lifted)
    for phrase, count in (("central", hidden), ("unrecorded", unrecorded)):
        lines += ["", page.say(phrase, count)] * bool(count)
    return "\n".join(lines) + "\n"


def _is_korean(record: Record) -> bool:
    """Korean prose is full of English terms, but one Korean word does not make English Korean."""
    words = gist(record).split()
    return 4 * sum(bool(re.search("[가-힣]", word)) for word in words) >= len(words)


def _restricted(pattern: Pattern, folder: Path) -> Pattern:
    def is_own(record: Record) -> bool:
        return Path(record.file).is_relative_to(folder)

    is_named = any(record.pattern and is_own(record) for record in pattern.records + pattern.failed)
    return replace(
        pattern,
        name=pattern.name if is_named else "",
        records=tuple(filter(is_own, pattern.records)),
        # That a fix failed is still told, without its words.
        failed=tuple(fix if is_own(fix) else Record(fix.kind, "") for fix in pattern.failed),
        possibly_failed=tuple(filter(is_own, pattern.possibly_failed)),
        ignored=tuple(filter(is_own, pattern.ignored)),
    )


class _Page:
    def __init__(self, folder: Path, *, korean: bool) -> None:
        self._folder = folder
        self._language = int(korean)

    def say(self, phrase: str, *values: object) -> str:
        return _PHRASES[phrase][self._language].format(*values)

    def lines(self, patterns: Sequence[Pattern], today: dt.date) -> Iterator[str]:
        failed, recurring, singles = by_urgency(patterns)
        evidence = sum(is_evidence(record) for p in patterns for record in p.records)
        counts = evidence, sum(bool(p.count > 1 or p.failed) for p in patterns)
        yield from (f"# {self.say('title', today)}", "", self.say("summary", *counts, len(failed)))
        if failed:
            yield from ("", f"## {self.say('failed')}")
            yield from (line for pattern in failed for line in self._pattern(pattern))
        if recurring:
            yield from ("", f"## {self.say('patterns')}", "", self.say("columns"), "|---|--:|---|")
            yield from (
                f"| {self._name(p)} | {p.count} | {self.say(p.prescription_type)} |" for p in recurring
            )
            yield from (line for pattern in recurring for line in self._pattern(pattern))
        if singles:
            yield from ("", f"## {self.say('singles')}", "")
            yield from self._evidence([pattern.records[0] for pattern in singles], _MOST_SINGLES)

    def lifted(self, rules: Sequence[tuple[Record, int]]) -> Iterator[str]:
        if rules:
            yield from ("", f"## {self.say('lifted')}", "", self.say("narrow"), "")
            yield from (f"- {self._link(r)}: {_text(r.title)} ({self.say('lifts', n)})" for r, n in rules)

    def _pattern(self, pattern: Pattern) -> Iterator[str]:
        yield from ("", f"### {self._name(pattern)}")
        for phrase, fixes in (("tried", pattern.failed), ("possibly", pattern.possibly_failed)):
            for fix in {fix.resolution: fix for fix in fixes}.values():
                yield from ("", f"**{self.say(phrase)}:** {self._fix(fix)}")
        for rule in pattern.ignored:
            yield from ("", f"**{self.say('ignored')}:** {_text(rule.title)} ({self._link(rule)})")
        kind, detail = pattern.prescription_type, _text(pattern.prescription)
        yield from ("", f"**{self.say('prescription')}:** {self.say(kind)}. {detail}".rstrip())
        yield from (
            "",
            self.say("still open" if pattern.failed else "times", pattern.count),
            "",
            *self._evidence(pattern.records, _MOST_EVIDENCE),
        )

    def _evidence(self, records: Sequence[Record], most: int) -> Iterator[str]:
        for record in records[:most]:
            day = f"{record.date} " if record.date else ""
            yield f"- {day}{self._link(record)}: {_text(gist(record, _LINE))}"
            if story := _text(record.what_happened, _LINE):
                yield f"  - {self.say('happened', story)}"
        if len(records) > most:
            yield f"- {self.say('more', len(records) - most)}"

    def _name(self, pattern: Pattern) -> str:
        title = _text(pattern.records[0].title.removesuffix("."), 70)
        return _text(pattern.name) or (
            title if pattern.failed or pattern.ignored else self.say("proposed", title)
        )

    def _fix(self, fix: Record) -> str:
        if not fix.file:
            return self.say("central fix")
        how = ", ".join(filter(None, (_text(fix.prescription), str(fix.resolved or ""), self._link(fix))))
        return f"{_text(fix.resolution or fix.title)} ({how})"

    def _link(self, record: Record) -> str:
        target = quote(f"../{Path(record.file).relative_to(self._folder).as_posix()}", errors="replace")
        return f"[{_text(record.id)}]({target})" if mask(target) == target else _text(record.id)


def _text(text: str, length: int | None = None) -> str:
    """On one line, and with nothing that markdown would take for a link, a tag, emphasis or a table cell."""
    pieces = re.split(r"(`[^`|<]+`)", one_line(mask(text), length))
    return "".join(p if odd % 2 else _MARKUP.sub(r"\\\g<0>", p) for odd, p in enumerate(pieces))
