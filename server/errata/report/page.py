"""The report as a markdown page, in English or in Korean, which a formatter leaves as it is."""

import datetime as dt
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from errata.records import markdown
from errata.records.display import gist, one_line
from errata.records.masking import mask
from errata.records.record import Record
from errata.report.fixes import Fix
from errata.report.news import News
from errata.report.page_words import ENGLISH, KOREAN
from errata.report.patterns import Pattern, Stage
from errata.report.report import Report

Item = TypeVar("Item")

_A_FEW = 12
_MOST_IN_FULL = 40
_MOST_LISTED = 60
_LINE = 400
_NAME = 70


def render(report: Report, personal: int, folder: Path, today: dt.date) -> str:
    """`personal` is the number of records that the report leaves out, and its links start in `folder`."""
    records = [record for pattern in report.patterns for record in pattern.records]
    records = records or [fix.record for fix in report.findings.fixes]
    is_korean = 2 * sum(map(_is_korean, records)) > len(records)
    page = _Page(folder, KOREAN if is_korean else ENGLISH)
    page.write(report, personal, today)
    return "\n\n".join(page.blocks) + "\n"


def _is_korean(record: Record) -> bool:
    """Korean prose is full of English terms, but one Korean word does not make English Korean."""
    words = gist(record).split()
    return 4 * sum(bool(re.search("[가-힣]", word)) for word in words) >= len(words)


class _Page:
    def __init__(self, folder: Path, words: Mapping[str, str]) -> None:
        self.blocks: list[str] = []
        self._folder = folder
        self._words = words

    def write(self, report: Report, personal: int, today: dt.date) -> None:
        found = report.findings
        self.blocks.append(f"# {self._say('title', today)}")
        self._news(report.news)
        counts = found.pattern_counts
        self.blocks.append(self._say("summary", counts["failed"], counts["confirmed"], counts["declined"]))
        if found.fixes:
            self.blocks.append(self._say("fixes", *found.fix_counts.values()))
        for stage in ("failed", "confirmed", "repeated"):
            self._stage(stage, found.at(stage))
        self._section("declined", found.at("declined"), self._counted)
        self._section("guessed", found.at("guessed"), self._guess)
        self._section("once", [pattern.records[0] for pattern in found.at("once")], self._evidence)
        self._section("holding", [fix for fix in found.fixes if fix.outcome == "held"], self._held)
        self._section("lifted", report.lifted, self._lifted)
        if report.lifted:
            self.blocks.append(self._say("narrow"))
        self._section("expired", report.expired, lambda record: f"{record.expires} {self._rule(record)}")
        if personal:
            self.blocks.append(self._say("personal", personal))
        if report.unrecorded:
            self.blocks.append(self._say("unrecorded", len(report.unrecorded)))

    def _news(self, news: News | None) -> None:
        if news is None:
            self.blocks.append(self._say("first"))
            return
        items = [self._say("corrections", news.corrections)]
        for phrase, names in (
            ("fix failed", self._first(news.fixes_failed, _problem_of)),
            ("recurred", self._first(news.recurred, lambda pair: f"{self._name(pair[0])} (+{pair[1]})")),
            ("fixed", self._first(news.fixes_made, _problem_of)),
        ):
            if names:
                items.append(self._say(phrase, "; ".join(names)))
        self.blocks += [f"**{self._say('since', news.since)}**", _bullets(items)]

    def _stage(self, stage: Stage, patterns: Sequence[Pattern]) -> None:
        if patterns:
            self.blocks.append(f"## {self._say(stage)}")
        for pattern in patterns[:_MOST_IN_FULL]:
            self._pattern(pattern)
        if rest := patterns[_MOST_IN_FULL:]:
            self.blocks += [
                f"### {self._say('others')}",
                _bullets(self._first(rest, self._counted, _MOST_LISTED)),
            ]

    def _pattern(self, pattern: Pattern) -> None:
        self.blocks += [f"### {self._name(pattern)}", self._times(pattern)]
        facts = [("cause", _text(pattern.cause))] if pattern.cause else []
        facts += [("tried", self._fix(fix.record)) for fix in pattern.failed_fixes]
        facts += [("ignored", self._rule(rule)) for rule in pattern.ignored]
        facts.append(
            ("prescription", f"{self._say(pattern.prescription_type)}. {_text(pattern.prescription)}")
        )
        self.blocks += [f"**{self._say(term)}:** {text}".rstrip() for term, text in facts]
        if evidence := [record for record in pattern.records if record not in pattern.ignored]:
            self.blocks.append(_bullets(self._first(evidence, self._evidence)))

    def _times(self, pattern: Pattern) -> str:
        if pattern.since_fix:
            times = self._say("times since", pattern.count, pattern.since_fix)
        elif pattern.since_rule:
            times = self._say("times again", pattern.since_rule)
        else:
            times = self._say("times", pattern.count)
        if pattern.repeats and pattern.stage != "repeated":
            return f"{times} {self._say('repeats', pattern.repeats)}"
        return times

    def _guess(self, pattern: Pattern) -> str:
        heads = [self._say("possibly", self._fix(fix)) for fix in pattern.possibly_failed]
        return _nested("; ".join(heads) or self._say("alike"), self._first(pattern.records, self._record))

    def _evidence(self, record: Record) -> str:
        story = _text(record.what_happened, _LINE)
        return _nested(self._record(record), [self._say("happened", story)] if story else [])

    def _record(self, record: Record) -> str:
        return f"{record.date or ''} {self._link(record)}: {_text(gist(record, _LINE))}".lstrip()

    def _counted(self, pattern: Pattern) -> str:
        return f"{self._name(pattern)} ({pattern.count})"

    def _held(self, fix: Fix) -> str:
        return f"{_problem_of(fix)}: {self._fix(fix.record)}"

    def _lifted(self, lifts: tuple[Record, int]) -> str:
        return f"{self._rule(lifts[0])}: {self._say('lifts', lifts[1])}"

    def _section(self, heading: str, items: Sequence[Item], worded: Callable[[Item], str]) -> None:
        if items:
            self.blocks += [f"## {self._say(heading)}", _bullets(self._first(items, worded, _MOST_LISTED))]

    def _first(self, items: Sequence[Item], worded: Callable[[Item], str], most: int = _A_FEW) -> list[str]:
        lines = [worded(item) for item in items[:most]]
        if len(items) > most:
            lines.append(self._say("more", len(items) - most))
        return lines

    def _name(self, pattern: Pattern) -> str:
        return _text(pattern.name) or _text(pattern.title.removesuffix("."), _NAME)

    def _rule(self, rule: Record) -> str:
        return f"{_text(rule.title, _LINE)} ({self._link(rule)})"

    def _fix(self, record: Record) -> str:
        how = ", ".join(
            filter(None, (_text(record.prescription), str(record.resolved or ""), self._link(record)))
        )
        return f"{_text(record.resolution or record.title, _LINE)} ({how})"

    def _link(self, record: Record) -> str:
        target = quote(Path(os.path.relpath(record.file, self._folder)).as_posix(), errors="replace")
        return f"[{_text(record.id)}]({target})" if mask(target) == target else _text(record.id)

    def _say(self, phrase: str, *values: object) -> str:
        return self._words[phrase].format(*values)


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _nested(item: str, below: Iterable[str]) -> str:
    return "\n  - ".join((item, *below))


def _problem_of(fix: Fix) -> str:
    return _text(fix.problem.removesuffix("."), _NAME)


def _text(text: str, length: int | None = None) -> str:
    """On one line, and with nothing that markdown would take for a link, a tag or emphasis."""
    return markdown.inline(one_line(mask(text), length))
