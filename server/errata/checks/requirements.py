"""What the targets that ask for a command, or for a companion change, have in common."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from errata.budget import Budget
from errata.checks import runs
from errata.checks.action import Action, Ending, Invocation, Result, Subject
from errata.checks.check import Check, Evidence, Finding, Target
from errata.checks.keys import Keys
from errata.checks.patterns import Matcher
from errata.checks.surroundings import imagined
from errata.errors import ErrataError
from errata.shell.looking import only_looks

_LONGEST_PATTERN_SHOWN = 130
_WHY_NOT = {
    None: "",
    "failed": ": its latest run failed",
    "hidden": ": its exit status was hidden. Run it with no `;` or `||` after it, and with no pipe "
    "unless `set -o pipefail;` comes first",
    "background": ": a run in the background does not count. Run it in the foreground, with a longer timeout",
}


@dataclass(frozen=True)
class Requiring(Target):
    follows_work = True

    require: Matcher | None
    require_change: tuple[str, ...]

    @staticmethod
    def requirements(keys: Keys) -> tuple[Matcher | None, tuple[str, ...]]:
        pattern, globs = keys.pattern("require"), keys.texts("require_change")
        if not (pattern or globs):
            raise ErrataError("it needs `require`, a command's pattern, or `require_change`, globs")
        return Matcher(pattern) if pattern else None, globs

    def result(self, check: Check, action: Action, ending: Ending, budget: Budget) -> Result | None:
        latest: Result | None = None
        for invocation in _outside_a_stash(action.commands):
            if self.is_required(invocation, budget):
                latest = runs.result_of(invocation, action, ending)
            elif self.written_by(check, invocation):
                latest = None
        return latest

    def is_required(self, invocation: Invocation, budget: Budget) -> bool:
        if not self.require or self.require.find_in_layers(invocation, budget) is None:
            return False
        return not runs.does_no_work(invocation, self.require.pattern.pattern)

    def written_by(self, check: Check, invocation: Invocation) -> list[str]:
        """The files that call for another run. The log of `pytest | tee test.log` does not."""
        if invocation.command.words[0] == "tee" and invocation.command.stdin is None:
            return []
        return list(filter(check.covers, invocation.writes))

    def unmet(self, check: Check, phrase: str, result: Result | None, changed: str = "") -> Evidence:
        """`phrase` has the blanks `{wanted}` and `{changed}`."""
        pattern = self.require.pattern.pattern if self.require else ""
        if not check.allows:
            named = "the required command (`{pattern}`)"
        elif len(pattern) > _LONGEST_PATTERN_SHOWN:
            named = "a command such as `{example}`"
        else:
            named = "`{example}` (`{pattern}`)"
        blanks = {"example": "".join(check.allows[:1]), "pattern": pattern, "changed": changed}
        return Evidence(phrase.replace("{wanted}", named) + _WHY_NOT[result], blanks)

    def lacks_companion(self, check: Check, changed: Sequence[str], others: Sequence[str] = ()) -> str:
        """A path among `changed` that calls for a change which neither they nor `others` hold."""
        if not self.require_change:
            return ""
        if any(check.names(self.require_change, path) for path in (*changed, *others)):
            return ""
        return next(filter(check.covers, reversed(changed)), "")

    def companion(self, phrase: str, changed: str) -> Evidence:
        blanks = {"changed": changed, "globs": ", ".join(self.require_change)}
        return Evidence(phrase + "{changed} was changed, and nothing in `{globs}` was", blanks)

    def findings_in_diff(self, check: Check, action: Action) -> Iterator[Finding]:
        changed = [change.path for change in action.changes if change.is_written]
        if path := self.lacks_companion(check, changed):
            yield Finding(check, Subject(path, path, 1), self.companion("", path))

    def example(self, text: str, budget: Budget) -> Action:
        return imagined(text, budget)

    def missing_examples(self, check: Check) -> str:
        return "`allows`: a command that satisfies it" if self.require and not check.allows else ""

    def why_not_caught(self, check: Check, example: str, budget: Budget) -> str:
        return "`require` matches it; narrow it" if self._is_satisfied_by(example, budget) else ""

    def why_not_allowed(self, check: Check, example: str, budget: Budget) -> str:
        if not self.require or self._is_satisfied_by(example, budget):
            return ""
        return "`require` matches none of its simple commands"

    def fine_example(self, check: Check) -> str:
        return ""

    def _is_satisfied_by(self, example: str, budget: Budget) -> bool:
        return any(self.is_required(each, budget) for each in self.example(example, budget).commands)


def _outside_a_stash(commands: Sequence[Invocation]) -> list[Invocation]:
    """What runs between `git stash` and `git stash pop` tries the code without the changes."""
    kept: list[Invocation] = []
    stashed_at: int | None = None
    for invocation in commands:
        if invocation.git_verb != "stash" or only_looks(invocation.command):
            kept.append(invocation)
        elif {"pop", "apply"}.isdisjoint(invocation.command.words):
            stashed_at = len(kept)
        elif stashed_at is not None:
            del kept[stashed_at:]
            stashed_at = None
    return kept
