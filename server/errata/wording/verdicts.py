"""What is said when a check is broken, lifted or skipped."""

import re
from collections.abc import Sequence

from errata.checks.check import Check, Finding
from errata.checks.survey import Survey
from errata.records.display import excerpt, harmless, label, one_line, shortened
from errata.records.masking import mask
from errata.records.record import Record
from errata.wording.phrases import counted

TOO_LARGE = "Errata: a command was too large or too deeply nested to check to its end; the rest is unjudged."
POWERSHELL = "Errata reads PowerShell commands as if they were Bash, so some of them are not checked."

ONLY_THE_USER = "Errata blocked this call: only the user can lift a check, by typing the command themselves."
SCHEDULED = "Errata lifted nothing: the agent scheduled this prompt. Only the user can lift a check."

_MOST_RULES = 6
_SAMPLES = 3


def stopped(findings: Sequence[Finding]) -> str:
    """For a call that is blocked, or else held."""
    if _are_holds(findings):
        opening = "Errata held this call once, for the user's rules:"
        closing = (
            "If the rule applies here, do as it asks. If this is an exception, make the same call again."
        )
    else:
        opening = "Errata blocked this call, which breaks the user's rules:"
        closing = (
            "Do it the way that the rule asks, and do not work around the check. Only the user can lift it."
        )
    return "\n".join([opening, *_breaches(findings), closing])


def sent_back(due: Sequence[Finding], lesser: Sequence[Finding]) -> str:
    closing = "Put that right, then answer again. If you cannot, tell the user why."
    if all(finding.once or finding.check.action == "hold" for finding in due):
        closing = (
            "Put that right, then answer again. "
            "If this is an exception, or you need the user's answer first, say so, and you may then stop."
        )
    return "\n".join(["Errata: you are not done, by the user's rules:", *_breaches([*due, *lesser]), closing])


def warned(findings: Sequence[Finding]) -> str:
    return "\n".join(["Warning: this goes against the user's rules:", *_breaches(findings)])


def question(findings: Sequence[Finding], touched: Sequence[Record], waived: Sequence[Record] = ()) -> str:
    parts = []
    if findings:
        parts.append(f"this goes against {_named(_rules(findings))}")
    if touched:
        parts.append(f"this would change or remove a rule with checks: {_named(touched)}")
    if waived:
        parts.append(f"this adds a waiver, which excuses a line from {_named(waived)}")
    return f"Errata: {'; '.join(parts)}"


def cannot_ask(question: str, allow_command: str) -> str:
    return (
        f"{question}. That is for the user to decide, so it was blocked. Ask them: they can do it themselves,"
        f" or lift a check by typing `{allow_command} ID`."
    )


def stopped_notice(findings: Sequence[Finding], allow_command: str) -> str:
    rules = _rules(findings)
    if _are_holds(findings):
        return f"Errata stopped the agent once, with {_named(rules)}"
    # An id of several words would have the user lift other rules too. Its start is enough to name it.
    ids = " ".join(re.split(r"[ ,]", one_line(rule.id, 120))[0] for rule in rules[:_MOST_RULES])
    return f"Errata enforced {_named(rules)} (to lift it for this session: {allow_command} {ids})"


def warned_notice(findings: Sequence[Finding]) -> str:
    return f"Errata: this goes against {_named(_rules(findings))}"


def lifted(rule: Record) -> str:
    if not rule.checks:
        return not_lifted(f"{label(rule)} has no check")
    return f"Errata lifted the checks of {_named([rule])} for this session."


def not_lifted(reason: str) -> str:
    return f"Errata lifted nothing: {excerpt(reason)}"


def timed_out(check: Check) -> str:
    return f"Errata: a check of {label(check.rule)} took too long on this text, and was skipped."


def unwatched(reason: str) -> str:
    return f"Errata does not see what scripts write in this work tree: {excerpt(reason, 200).rstrip('.')}."


def surveyed(number: int, check: Check, survey: Survey) -> list[str]:
    count = len(survey.hits)
    amount = counted(count, check.target.unit)
    if not survey.is_complete:
        amount = f"at least {amount}"
    if not count:
        return [f"Check {number} matches {amount} of the repository today."]
    lines = [f"Check {number} matches {amount} of the repository today:"]
    for hit in survey.hits[:: max(count // _SAMPLES, 1)][:_SAMPLES]:
        where = f":{hit.line}: {_quoted(hit.text)}" if check.target.unit == "line" else ""
        lines.append(f"  {one_line(hit.path)}{where}")
    return [*lines, "If any of these is innocent, narrow the check."]


def evidence(finding: Finding) -> str:
    phrase, blanks = finding.evidence
    filled = {name: excerpt(text, 130) for name, text in blanks.items()}
    subject = finding.subject
    return phrase.format(path=excerpt(subject.path, 200), quote=_quoted(subject.text, finding.at), **filled)


def one_for_each_rule(findings: Sequence[Finding]) -> list[Finding]:
    first: dict[str, Finding] = {}
    for finding in findings:
        first.setdefault(finding.check.rule.file, finding)
    return list(first.values())


def _breaches(findings: Sequence[Finding]) -> list[str]:
    lines, each = [], one_for_each_rule(findings)
    for finding in each[:_MOST_RULES]:
        rule, check = finding.check.rule, finding.check
        parts = {"Why": rule.why or rule.text or rule.notes, "Instead": rule.what_is_right}
        lines.append(f"{label(rule)} {excerpt(rule.title, 200)}")
        lines.append(f"  Found: {excerpt(evidence(finding), 500)}")
        lines += (f"  {name}: {excerpt(text, 250)}" for name, text in parts.items() if text)
        lines += _fine_example(rule.good_example or check.target.fine_example(check))
    if rest := " ".join(label(finding.check.rule) for finding in each[_MOST_RULES:]):
        lines.append(f"Also: {one_line(rest, 1000)}")
    return lines


def _fine_example(example: str) -> list[str]:
    """One of several lines keeps them, and their indentation."""
    lines = harmless(shortened(mask(example[:4000]).strip("\n"), 400)).splitlines()
    if len(lines) > 1:
        return ["  Fine, for example:", *(f"    {line}" for line in lines)]
    return [f"  Fine, for example: {excerpt(line, 250)}" for line in lines]


def _are_holds(findings: Sequence[Finding]) -> bool:
    return all(finding.check.action == "hold" for finding in findings)


def _rules(findings: Sequence[Finding]) -> list[Record]:
    return [finding.check.rule for finding in one_for_each_rule(findings)]


def _named(rules: Sequence[Record]) -> str:
    more = f" and {len(rules) - 1} more" if rules[1:] else ""
    return f"{label(rules[0])} {one_line(rules[0].title, 80)}{more}"


def _quoted(text: str, at: int = 0) -> str:
    """Around the match. Masked before it is cut, since half a secret has no shape."""
    start = max(at - 2000, 0)
    before, after = len(mask(text[start:at])), mask(text[start : at + 2000])
    opening = "…" if at > 60 else ""
    return f"`{opening}{one_line(after[max(before - 60, 0) :], 140)}`"
