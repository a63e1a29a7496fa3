from typing import Annotated

import typer

from errata.cli.terminal import Json, opened, respond
from errata.report import report_file
from errata.report.news import News
from errata.report.patterns import Pattern
from errata.report.report import make
from errata.tools import report_text


def run(
    save: Annotated[bool, typer.Option("--save/--no-save", help="Write it to the reports folder.")] = True,
    as_json: Json = False,
) -> None:
    """Report what keeps coming back, with the lightest fix for each."""
    with opened(ranking=True) as memory:
        sources = (memory.snapshot(), memory.journal, memory.likeness)
        made = make(*sources)
        file = report_file.save(made, *sources) if save and not made.is_empty else None
        data = {
            "file": file,
            "since": _news(made.news) if made.news else None,
            "patterns": [_pattern(pattern) for pattern in made.patterns],
            "fixes": made.findings.fix_counts,
            "lifted": [{"id": rule.id, "title": rule.title, "count": count} for rule, count in made.lifted],
            "expired": [record.id for record in made.expired],
            "unrecorded": len(made.unrecorded),
        }
        respond(as_json, data, report_text.lines(made, memory.project, file))


def _pattern(pattern: Pattern) -> dict[str, object]:
    return {
        "name": pattern.name,
        "stage": pattern.stage,
        "count": pattern.count,
        "since_fix": pattern.since_fix,
        "cause": pattern.cause,
        "prescription_type": pattern.prescription_type,
        "prescription": pattern.prescription,
        "declined": pattern.stage == "declined",
        "records": pattern.records,
        "failed": [record for fix in pattern.failed_fixes for record in fix.records],
        "possibly_failed": pattern.possibly_failed,
        "ignored": pattern.ignored,
        "possibly_ignored": pattern.possibly_ignored,
    }


def _news(news: News) -> dict[str, object]:
    return {
        "date": news.since,
        "corrections": news.corrections,
        "recurred": [pattern.title for pattern, _ in news.recurred],
        "fixed": [fix.problem for fix in news.fixes_made],
        "failed": [fix.problem for fix in news.fixes_failed],
    }
