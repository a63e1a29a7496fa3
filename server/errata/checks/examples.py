"""A check's own test: it must catch each of its `catches`, and none of its `allows`."""

from collections.abc import Iterator
from dataclasses import replace

from errata.budget import Budget, OverBudget
from errata.checks import branches
from errata.checks.changes import Change
from errata.checks.check import Check, compiled
from errata.checks.judge import Action, judge
from errata.checks.prose import prose
from errata.errors import ErrataError
from errata.records.display import excerpt
from errata.records.record import Record
from errata.shell import parser

_SECONDS = 1.0


def require_proven(rule: Record) -> None:
    """What a tool demands. In a file that a person wrote, examples are optional."""
    for number, data in enumerate(rule.checks, 1):
        try:
            check = compiled(rule, data)
            if check.target == "finish" and not check.allows:
                raise ErrataError("it needs `allows`: a command that satisfies it")
            if check.target != "finish" and not (check.catches and check.allows):
                raise ErrataError("it needs both `catches`, a breach, and `allows`, an innocent look-alike")
            if failure := next(failures(check), None):
                raise ErrataError(failure)
        except ErrataError as error:
            raise ErrataError(f"Nothing was saved. Check {number}: {error}.") from None


def failures(check: Check) -> Iterator[str]:
    finish = check.target == "finish"
    key = "require" if finish else "forbid"
    # An example has no branch and, unless it is a path, no file.
    bare = replace(check, target="command" if finish else check.target, branch=None, only="")
    bare = replace(bare, paths=check.paths if check.target == "path" else ())
    for name, examples in (("catches", check.catches), ("allows", check.allows)):
        for example in examples:
            failure = f"its `{name}` example `{excerpt(example, 120)}` fails"
            try:
                action = _action(bare.target, example)
            except OverBudget:
                yield f"{failure}: it is too large"
                continue
            verdict = judge([bare], action, _SECONDS)
            if verdict.timed_out:
                yield f"{failure}: the pattern takes too long; simplify it"
            elif verdict.findings and (name == "allows") != finish:
                matched = excerpt(verdict.findings[0].subject.text, 120)
                yield f"{failure}: `{key}` matches `{matched}`; narrow it"
            elif not verdict.findings and (name == "catches") != finish:
                yield f"{failure}: {_why_missed(bare, action, key)}"


def _why_missed(check: Check, action: Action, key: str) -> str:
    if judge([replace(check, unless=None)], action, _SECONDS).findings:
        return "`unless` excuses it"
    if judge([replace(check, paths=())], action, _SECONDS).findings:
        return "it lies outside `paths`"
    if check.target == "command":
        seen = ", ".join(f"`{excerpt(command.text, 120)}`" for command in action.commands[:5]) or "none"
        return f"`{key}` matches none of its simple commands ({seen}); for wrappers and pipes, use `script`"
    return f"`{key}` does not match{' any one line of' * (check.target in ('edit', 'removed'))} it"


def _action(target: str, example: str) -> Action:
    match target:
        case "command" | "script":
            commands = list(parser.commands(example, Budget(_SECONDS)))
            return Action(script=example, commands=branches.subjects(commands))
        case "edit":
            return Action(changes=[Change("example", "", example)])
        case "removed":
            return Action(changes=[Change("example", example, "")])
        case "path":
            return Action(changes=[Change(example.removeprefix("./"), "", "")])
    return Action(reply=prose(example))
