"""`code`: a shape of syntax that a change brings into a file, as ast-grep finds it."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from errata.budget import Budget, OverBudget
from errata.checks import languages, syntax, waivers
from errata.checks.action import Action, Subject
from errata.checks.changes import Change
from errata.checks.check import Check, Evidence, Finding, Target
from errata.checks.keys import Keys
from errata.checks.patterns import Regex, search
from errata.checks.syntax import MatchedCode
from errata.errors import ErrataError
from errata.records.display import excerpt

_SECONDS_TO_COMPILE = 1.0
_LITERAL_WORD = re.compile(r"(?<![\w$])[A-Za-z_]\w*", re.ASCII)


@dataclass(frozen=True)
class CodeTarget(Target):
    name = "code"
    keys = ("language", "forbid", "rule", "unless")
    unit = "line"

    language: str
    config: str
    """For ast-grep, as JSON."""
    unless: "Regex | None"
    telltale: str
    """A word that every match holds, if one is known. Most files lack it, and need not be parsed."""

    @classmethod
    def read(cls, keys: Keys) -> Self:
        language = languages.named(keys.source("language"))
        pattern, rule = keys.source("forbid"), keys.mapping("rule")
        if bool(pattern) == bool(rule):
            raise ErrataError("it needs either `forbid`, an ast-grep pattern, or `rule`, an ast-grep rule")
        if pattern:
            rule = {"pattern": pattern}
        config = _config(language, rule)
        if fault := _fault(language, config):
            raise ErrataError(f"`{'forbid' if pattern else 'rule'}` cannot be used: {excerpt(fault, 200)}")
        return cls(language, config, keys.pattern("unless"), _telltale(rule))

    def looks_at(self, action: Action) -> bool:
        return any(languages.grammar(self.language, change.path) for change in action.changes)

    def findings(self, check: Check, action: Action, budget: Budget) -> Iterator[Finding]:
        moved: Counter[str] | None = None
        for change in self._covered(check, action.changes):
            gained = self._hits(change.path, change.after, budget)
            if not gained:
                continue
            had = self._hits(change.path, change.before, budget)
            gained, lost = _without(gained, had, change), _without(had, gained)
            for hit in gained:
                if moved is None:
                    moved = self._moved(check, action, budget)
                if moved[_key(hit)]:
                    moved[_key(hit)] -= 1
                elif edited := next((old for old in lost if change.continues(old.line, hit.line)), None):
                    lost.remove(edited)
                elif not self._is_excused(hit, change, budget):
                    subject = Subject(hit.text, change.path, hit.line, change.branch)
                    waiver = waivers.reason_at(check.rule, change.lines_after, hit.line)
                    yield Finding(check, subject, Evidence("adds to {path}: {quote}"), waiver=waiver)

    def example(self, text: str, budget: Budget) -> Action:
        code = languages.in_a_function(self.language, text) or text
        return Action(changes=[Change(name, None, code) for name in languages.example_files(self.language)])

    def why_missed(self, check: Check, example: str, budget: Budget) -> str:
        return (
            "ast-grep finds no match in it. A pattern is whole code, with $A for a node and $$$ for several; "
            "for a part that cannot stand alone, use `rule: {pattern: {context: 'class A { $F = $V }', "
            "selector: field_definition}}`"
        )

    def as_change(self, path: str, read: Callable[[], str]) -> Change:
        return Change(path, None, read() if languages.grammar(self.language, path) else "")

    def _covered(self, check: Check, changes: Iterable[Change]) -> list[Change]:
        return [change for change in changes if check.covers(change.path) and change.before != change.after]

    def _hits(self, path: str, code: str | None, budget: Budget) -> list[MatchedCode]:
        grammar = languages.grammar(self.language, path)
        if not (grammar and code and self.telltale in code):
            return []
        try:
            return syntax.find(grammar, self.config, code, budget.spend())
        except ErrataError:
            # A rule about JSX, say, means nothing in a `.ts` file.
            return []

    def _moved(self, check: Check, action: Action, budget: Budget) -> Counter[str]:
        """The matches that other files lost, now or earlier in the turn, and that have not come back."""
        lost: Counter[str] = Counter()
        for change in self._covered(check, action.changes):
            lost += self._keys(change.path, change.before, budget) - self._keys(
                change.path, change.after, budget
            )
        for change in self._covered(check, action.surroundings.earlier_changes()):
            lost.update(self._keys(change.path, change.before, budget))
            lost.subtract(self._keys(change.path, change.after, budget))
        return +lost

    def _keys(self, path: str, code: str | None, budget: Budget) -> Counter[str]:
        return Counter(map(_key, self._hits(path, code, budget)))

    def _is_excused(self, hit: MatchedCode, change: Change, budget: Budget) -> bool:
        """`unless` sees the match's whole lines, comments included."""
        if not self.unless:
            return False
        lines = change.lines_after[hit.line - 1 : hit.line + hit.text.count("\n")]
        return search(self.unless, "\n".join(lines), budget) is not None


def _config(language: str, given: Mapping[str, Any]) -> str:
    """A pattern that is a bare call is also read as it would be within a function."""
    # With `constraints` or `utils`, the rule is one key beside them.
    config = given if "rule" in given else {"rule": given}
    rule = config["rule"]
    pattern = rule.get("pattern") if isinstance(rule, Mapping) and "any" not in rule else None
    if isinstance(pattern, str) and (context := languages.in_a_function(language, pattern)):
        either = [{"pattern": pattern}, {"pattern": {"context": context, "selector": "call_expression"}}]
        others = {key: value for key, value in rule.items() if key != "pattern"}
        widened = json.dumps({**config, "rule": {**others, "any": either}})
        # `sizeof($A)` only looks like a call.
        if not _fault(language, widened):
            return widened
    return json.dumps(config)


@lru_cache(maxsize=1024)
def _fault(language: str, config: str) -> str:
    """Why no grammar of the language can use the rule."""
    fault = ""
    for file in languages.example_files(language):
        try:
            syntax.find(languages.grammar(language, file), config, "", _SECONDS_TO_COMPILE)
        except ErrataError as error:
            fault = fault or str(error).rstrip(".")
        except OverBudget:
            fault = "ast-grep does not come to an end with it"
        else:
            return ""
    return fault


def _telltale(rule: Mapping[str, Any]) -> str:
    pattern = rule.get("pattern")
    if not isinstance(pattern, str):
        return ""
    return max(_LITERAL_WORD.findall(pattern), key=len, default="")


def _key(hit: MatchedCode) -> str:
    """A match that was only laid out anew is the same one."""
    return "".join(hit.text.split())


def _without(
    hits: list[MatchedCode], others: list[MatchedCode], change: Change | None = None
) -> list[MatchedCode]:
    """Those of which `others` has fewer. Among equal ones, the change says which is the new one."""
    extra = Counter(map(_key, hits)) - Counter(map(_key, others))
    candidates = [hit for hit in hits if _key(hit) in extra]
    if change and len(candidates) > extra.total():
        added = {number for block in change.added for number, _ in block.lines}
        candidates.sort(key=lambda hit: hit.line not in added)
    chosen = []
    for hit in candidates:
        if extra[_key(hit)]:
            extra[_key(hit)] -= 1
            chosen.append(hit)
    return sorted(chosen)
